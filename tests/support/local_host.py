import sqlite3
from contextlib import closing, contextmanager

from reverie.local.engine import DATABASE, LocalEngine
from reverie.local.server import ready_app, serving_in_background
from reverie.store.protocol import Key, Row
from reverie.store.sqlite_slots import BODY, WITH_SLOTS
from reverie.tenancy.project_store import project_partition
from tests.support.host import Host


class LocalHost(Host):
    name = "local"

    def settle(self):
        self.engine.queue.drain()
        self.engine.uses.flush()
        self.engine.upkeep()

    def rows(self, project_id):
        with closing(sqlite3.connect(self.engine.folder / DATABASE)) as database:
            statement = f"SELECT part, sort, {BODY}, number FROM rows {WITH_SLOTS} WHERE part GLOB ?"
            found = database.execute(statement, [project_partition(project_id, "*")]).fetchall()
        return [Row(Key(partition, sort), body, number) for partition, sort, body, number in found]


@contextmanager
def running(folder):
    engine = LocalEngine(folder, env={})
    with engine.running(), serving_in_background(ready_app(engine)) as url:
        host = LocalHost(engine, url)
        with host.http:
            yield host
