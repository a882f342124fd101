"""Loading a backup into the stack's own table.

No request or background work reaches a project while its own row and its keys are missing. So these go
first and come last, and a restore that is cut short leaves a closed deployment, ready for another try.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from reverie.aws.backup import Progress
from reverie.aws.engine import AwsEngine
from reverie.aws.environment import Variable
from reverie.scope import keys
from reverie.scope.commit import head_row, settled_head
from reverie.scope.snapshot import decode_head
from reverie.store.dynamodb_scan import TableReader
from reverie.store.protocol import Delete, Key, Put, Store
from reverie.store.sqlite import SqliteStore
from reverie.tenancy.project_store import project_of
from reverie.tenancy.projects import list_projects, project_key
from reverie.tenancy.scopes import SCOPE_MARK

_ROWS_AT_ONCE = 400


def load_table(engine: AwsEngine, backup: SqliteStore, progress: Progress) -> None:
    """Replaces all that the table holds, and leaves the index empty. `backup` is a copy, and gets changed."""
    store, reader = engine.store, TableReader(engine.dynamodb, engine.setting(Variable.TABLE))
    project_ids = {project.id for project in list_projects(backup)}
    if engine.marks_unindexed:
        engine.indexer.names()  # Fails while the table is still whole, if the index is out of reach.
    for page in reader.every_key():
        store.write_each([Delete(key) for key in page if _opens_project(key)])
    for page in reader.every_key():
        heads = {key for key in page if _is_head(key) and project_of(key.partition) in project_ids}
        _continue_numbering(store, backup, list(heads))
        store.write_each([Delete(key) for key in page if key not in heads])

    def load(is_wanted: Callable[[Key], bool]) -> None:
        puts: Iterator[Put] = (put for put in backup.everything() if is_wanted(put.key))
        while batch := list(islice(puts, _ROWS_AT_ONCE)):
            store.write_each(batch)
            progress(len(batch))

    load(lambda key: not _opens_project(key))
    if engine.marks_unindexed:
        # The index refuses a document that is older than one it has seen.
        engine.indexer.drop()
    load(_opens_project)


def _opens_project(key: Key) -> bool:
    """A project's own row, and what lies outside every project, such as credentials."""
    return not key.partition.startswith("p#") or key == project_key(project_of(key.partition))


def _is_head(key: Key) -> bool:
    return key.sort == keys.HEAD and SCOPE_MARK in key.partition


def _continue_numbering(store: Store, backup: Store, head_keys: list[Key]) -> None:
    """So that warm functions drop what they have cached, and no id is ever given to a second memory."""
    heads = []
    for row in filter(None, store.get(head_keys)):
        live, restored = decode_head(row.body), settled_head(backup, row.key.partition)
        version, next_seq = max(live.version, restored.version) + 1, max(live.next_seq, restored.next_seq)
        head = replace(restored, version=version, next_seq=next_seq, rewrites=(), rewrites_after=version)
        heads.append(head_row(row.key.partition, head))
    backup.write_each(heads)
