"""The engine on OpenSearch, with nothing in the background: a test says when the indexer and the jobs run."""

from contextlib import closing, contextmanager

from reverie import worker
from reverie.index.opensearch.indexer import Indexer
from reverie.index.opensearch.search import OpenSearchIndex
from reverie.local.background import BufferedUses
from reverie.local.engine import LocalEngine
from reverie.local.server import ready_app, serving_in_background
from tests.support.host import Host
from tests.support.opensearch import scratch_indexes


class IndexedHost(Host):
    def __init__(self, engine, url, client, prefix):
        super().__init__(engine, url)
        self.client = client
        self.prefix = prefix
        self.indexer = Indexer(client, prefix, shards=2, eager_refresh=True)
        self.reset()

    def reset(self):
        """Until `use_index` says otherwise search may not fall back on the table, so hits prove the index."""
        super().reset()
        self.use_index(most_table_rows=0)

    def use_index(self, client=None, **options):
        self.engine.index = OpenSearchIndex(client or self.client, self.prefix, **options)

    def sync(self):
        assert not self.indexer.redrive(self.engine.store, seconds=600)

    def settle(self):
        self.engine.uses.flush()
        self.sync()

    def run_step(self, api, job_id):
        return worker.run_step(self.engine, api.project_id, job_id)


@contextmanager
def indexed_host(folder, opensearch_url, store=None):
    """The table is SQLite unless `store` is given."""
    engine = LocalEngine(folder, env={})
    engine.marks_unindexed = True
    with closing(engine.store), scratch_indexes(opensearch_url) as (client, prefix):
        engine.store = store or engine.store
        engine.uses = BufferedUses(engine.store)
        with serving_in_background(ready_app(engine)) as url:
            host = IndexedHost(engine, url, client, prefix)
            with host.http:
                yield host
