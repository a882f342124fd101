import time

from reverie.index.opensearch.documents import every_index
from tests.opensearch.scopes import keep
from tests.support.host import eventually


def test_one_erased_memory_among_many_leaves_the_segments(host, api):
    def after_expunging():
        time.sleep(1)
        host.indexer.expunge(wait=True)
        host.client.indices.refresh(index=every_index(host.prefix))
        return host.client.indices.stats(index=every_index(host.prefix))["_all"]["primaries"]["docs"]

    erased = api.write("Keeps a quokka")
    keep(api, [f"Parcel {number} arrived" for number in range(50)])
    host.sync()
    api.delete(erased["id"])
    host.sync()
    host.indexer.expunge()
    # OpenSearch holds on to a deleted document for a replica's sake, for up to half a minute.
    assert eventually(lambda: after_expunging()["deleted"] == 0)
    assert len(api.search("parcel", topK=100, threshold=0)) == 50
