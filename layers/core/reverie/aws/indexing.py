"""The indexer's handler, for the table's stream and for its two schedules."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from reverie import clock
from reverie.aws.engine import function_engine
from reverie.aws.environment import EXPUNGE_INPUT, Metric
from reverie.aws.observability import Event, count, logger
from reverie.index.opensearch.indexer import overdue_markers
from reverie.scope.keys import UNINDEXED
from reverie.store.dynamodb_items import key_of

LAG_COUNTS_FROM = 2 * clock.MINUTE


def keep_index(event: Event, context: LambdaContext) -> None:
    """Whatever is left undone keeps its marker, so a stream record that is lost costs only time."""
    engine = function_engine()
    if event == EXPUNGE_INPUT:
        engine.indexer.expunge()
        return
    if "Records" in event:
        changed = [
            key_of(each["dynamodb"]["Keys"]) for each in event["Records"] if each["eventName"] != "REMOVE"
        ]
        behind = engine.indexer.sync(
            engine.store, [key.partition for key in changed if key.sort.startswith(UNINDEXED)]
        )
    else:
        # Counted first, because it matters most when the redrive fails.
        count(Metric.INDEX_LAG, overdue_markers(engine.store, LAG_COUNTS_FROM))
        behind = engine.indexer.redrive(engine.store)
    if behind:
        logger.warning("Scopes are left for the next redrive", scopes=len(behind))
