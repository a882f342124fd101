"""Creating and finding projects."""

import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import msgpack

from reverie import clock
from reverie.errors import NotFound
from reverie.store.format import check_format
from reverie.store.protocol import Key, Put, Store, Write, scan
from reverie.tenancy import credentials
from reverie.tenancy.project_store import project_partition
from reverie.tenancy.records import Project, Terms, Tier

decode_project = msgpack.Decoder(Project).decode
_DIRECTORY = "projects"


class NewProject(NamedTuple):
    project: Project
    api_key: str


def project_key(project_id: str) -> Key:
    return Key(project_partition(project_id, "project"), "-")


def project_row(project: Project) -> Put:
    """Stores `project` on condition that the stored one is the version before it."""
    return Put(project_key(project.id), msgpack.encode(project), project.version, project.version - 1)


def create_project(
    store: Store,
    name: str,
    org: str,
    tier: Tier = "enterprise",
    *,
    api_key: str | None = None,
    key_name: str | None = None,
    alongside: Callable[[Project], Sequence[Write]] = lambda project: (),
) -> NewProject:
    check_format(store)
    project = Project(
        id=f"prj_{secrets.token_hex(8)}",
        name=name,
        org=org,
        secret=secrets.token_bytes(32),
        created_at=clock.now(),
        terms=Terms(tier=tier),
    )
    key = credentials.issue(project.id, "key", name=key_name, secret=api_key)
    store.transact([project_row(project), Put(Key(_DIRECTORY, project.id)), *key.writes, *alongside(project)])
    return NewProject(project, key.secret)


def get_project(store: Store, project_id: str) -> Project:
    (row,) = store.get([project_key(project_id)])
    if row is None:
        raise NotFound(f"There is no project {project_id}.")
    return decode_project(row.body)


def list_projects(store: Store) -> list[Project]:
    rows = store.get([project_key(row.key.sort) for row in scan(store, _DIRECTORY)])
    return sorted((decode_project(row.body) for row in rows if row), key=lambda project: project.created_at)
