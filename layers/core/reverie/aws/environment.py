"""What the stack and the functions agree on: environment variables, schedules' inputs and metrics."""

from enum import StrEnum


class Variable(StrEnum):
    """A function reads each when it first needs it. The model settings are the same as on one machine."""

    ENV = "REVERIE_ENV"
    """The environment's name. Every function needs this, `TABLE` and `INDEX`."""
    TABLE = "REVERIE_TABLE"
    INDEX = "REVERIE_INDEX"
    """An `IndexKind`."""
    OPENSEARCH_URL = "REVERIE_OPENSEARCH_URL"
    """With its scheme. Requests to an https URL are signed with the function's role."""
    INDEX_PREFIX = "REVERIE_INDEX_PREFIX"
    """Optional. Indexes are named `<prefix>.<hash>`."""
    INDEX_SHARDS = "REVERIE_INDEX_SHARDS"
    """Optional, for the indexer: the primary shards of each index that it makes."""
    TASK_QUEUE_URL = "REVERIE_TASK_QUEUE_URL"
    """For functions that queue tasks, and for `writeback`, which delays a failed one's next delivery."""
    USE_QUEUE_URL = "REVERIE_USE_QUEUE_URL"
    STATE_MACHINE_ARN = "REVERIE_STATE_MACHINE_ARN"
    BUCKET = "REVERIE_BUCKET"
    KEY_ID = "REVERIE_KEY_ID"
    """The KMS key for projects' own model keys."""
    MODEL_DIR = "REVERIE_MODEL_DIR"
    """The built-in embedder's files, in a layer."""
    MODEL_SECRET = "REVERIE_MODEL_SECRET"
    """Optional. A Secrets Manager secret whose JSON holds the operator's keys, such as `OPENAI_API_KEY`."""


class IndexKind(StrEnum):
    OPENSEARCH = "opensearch"
    EMBEDDED = "embedded"


DEFAULT_INDEX_PREFIX = "reverie"

STREAMING_FUNCTIONS = ("chat", "runs")
"""Started by their `run.sh`, behind Lambda Web Adapter. Each reply needs a body: an empty stream can hang."""
STREAMING_PORT = 8080
BACKGROUND_FUNCTIONS = ("writeback", "dead_letters", "reinforce", "indexer", "workflow_step", "upkeep")

REDRIVE_INPUT = {"action": "redrive"}
"""For the indexer, every minute. It reports `Metric.INDEX_LAG`."""
EXPUNGE_INPUT = {"action": "expunge"}
"""For the indexer, daily."""

METRICS_NAMESPACE = "Reverie"
METRICS_DIMENSION = "service"
"""The one dimension of every metric. Its value is the stack's name."""


class Metric(StrEnum):
    COLD_STARTS = "ColdStarts"
    SERVER_ERRORS = "ServerErrors"
    """Replies with a 5xx status. Lambda counts them as successes."""
    RATE_LIMITED = "RateLimited"
    TASK_RETRIES = "TaskRetries"
    DEAD_LETTERS = "DeadLetters"
    """Alarm on this: `dead_letters` empties its queue too quickly for the queue's depth to show them."""
    INDEX_LAG = "IndexLag"
    """Commits, up to 100, that have waited two minutes or more to be indexed."""


URL_OUTPUT = "ApiUrl"
VARIABLES_OUTPUT = "Environment"


def stack_name(env: str) -> str:
    return f"Reverie-{env}"
