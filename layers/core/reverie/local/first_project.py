"""The project that a new data folder starts with, and the key that `reverie serve` prints for it."""

from pathlib import Path

from reverie.store.protocol import ABSENT, Key, Put, Store
from reverie.tenancy import credentials, projects

_MARKER = Key("system", "first-project")
_KEY_FILE = "api-key"
_FROM_ENVIRONMENT = "REVERIE_API_KEY"


def first_project_key(store: Store, folder: Path, chosen: str | None) -> str:
    """`chosen` replaces any key chosen before. Otherwise a key is made once, and kept in the folder."""
    if chosen and store.get([credentials.lookup_key(chosen)])[0]:
        return chosen
    project_id = _first_project(store, folder, chosen)
    if chosen:
        _adopt(store, project_id, chosen)
        return chosen
    file = folder / _KEY_FILE
    if file.exists() and store.get([credentials.lookup_key(kept := file.read_text().strip())])[0]:
        return kept
    issued = credentials.issue(project_id, "key", name=_KEY_FILE)
    store.transact(issued.writes)
    return _keep(file, issued.secret)


def _first_project(store: Store, folder: Path, chosen: str | None) -> str:
    if (marker := store.get([_MARKER])[0]) is not None:
        return marker.body.decode()
    project, api_key = projects.create_project(
        store,
        "default",
        "default",
        api_key=chosen,
        key_name=_FROM_ENVIRONMENT if chosen else _KEY_FILE,
        alongside=lambda project: [Put(_MARKER, project.id.encode(), expect=ABSENT)],
    )
    if not chosen:
        _keep(folder / _KEY_FILE, api_key)
    return project.id


def _adopt(store: Store, project_id: str, secret: str) -> None:
    if store.get([credentials.lookup_key(secret)])[0]:
        return
    replaced = [key.id for key in credentials.list_keys(store, project_id) if key.name == _FROM_ENVIRONMENT]
    revocations = [
        write for key_id in replaced for write in credentials.revocation(store, project_id, key_id)
    ]
    store.transact(
        [*revocations, *credentials.issue(project_id, "key", name=_FROM_ENVIRONMENT, secret=secret).writes]
    )


def _keep(file: Path, secret: str) -> str:
    file.touch(mode=0o600)
    file.write_text(secret + "\n")
    return secret
