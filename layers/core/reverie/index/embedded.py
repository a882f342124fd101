"""An index that needs only the table."""

from reverie.index.protocol import Hit, Query
from reverie.index.ranking import Statistics, rank_nominees
from reverie.scope.snapshot import Snapshot


class EmbeddedIndex:
    def search(self, scope: Snapshot, query: Query) -> list[Hit]:
        return rank_nominees(scope, query, list(scope.scan()), Statistics(scope.head.rows, 1, {}))

    def evict(self, partition: str) -> None:
        """Drops what is held about a scope."""
