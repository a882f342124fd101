"""A line of an import as it is sent. The command line checks a file against this before it sends any."""

from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from reverie.api.addressing import Addressed
from reverie.api.wire import (
    MAX_METADATA_BYTES,
    CamelRequest,
    Fraction,
    Instant,
    Label,
    OptionalLabel,
    bounded_metadata,
    clamped,
)
from reverie.chat import privacy as chat_lines
from reverie.extraction.facts import EntityType
from reverie.smiths import restoring as smith_lines
from reverie.transfer.lines import FORMAT, FRAME_TYPES, VERSION

MOST_RECORDS = 200
OTHER_TYPES = (*FRAME_TYPES, *chat_lines.RESTORERS, *smith_lines.LINE_TYPES)

# An export holds redaction tokens, which can be several times as long as the values that were written.
_GROWTH = 4
_LONGEST_WRITTEN = {"fact": 10_240, "message": 40_960, "graph": 0}
_MOST_CONTENT_BYTES = _GROWTH * _LONGEST_WRITTEN["message"]
_KEY_FIELDS = {"user": "user_id", "session": "session_id", "workspace": "workspace_id", "org": "org_id"}

SourceId = Annotated[str, StringConstraints(pattern=r"^[!-~]{1,128}$"), Field(coerce_numbers_to_str=True)]
Words = Annotated[str, StringConstraints(min_length=1, max_length=256 * _GROWTH)]
GrownMetadata = Annotated[
    dict[str, Any], AfterValidator(partial(bounded_metadata, most_bytes=_GROWTH * MAX_METADATA_BYTES))
]


class ImportedMention(CamelRequest):
    entity: SourceId
    name: Words
    type: EntityType


class ImportedRelation(CamelRequest):
    source: SourceId
    relation: Label
    target: SourceId


class ImportedClaim(CamelRequest):
    slot: Annotated[str, Field(max_length=10_240)]
    value: Annotated[str, Field(max_length=10_240)]
    holds: bool = True
    announces_change: bool = False


class ImportLine(Addressed):
    """A line of an export. Only `content` and an address are needed."""

    type: str = Field("memory", description="Lines of other types are not memories, and need no other field.")
    format: str | None = None
    version: int | None = None

    id: SourceId | None = Field(
        None,
        description="With one, the memory is restored as it was. Without, it is reconciled like a write.",
    )
    former_ids: list[SourceId] = Field([], max_length=16)
    scope_key: OptionalLabel = Field(None, description="In place of `userId`, `sessionId` and the like.")
    author: OptionalLabel = None
    kind: Literal["fact", "message", "graph"] = "fact"
    content: Annotated[str, StringConstraints(strip_whitespace=True)] = ""
    importance: Fraction = 0.5
    metadata: GrownMetadata | None = None
    tags: dict[Literal["agent_id", "app_id", "run_id"], Label] = Field({})
    key: Words | None = None
    status: Literal["active", "superseded"] = "active"
    created_at: Instant | None = None
    occurred_at: Instant | None = None
    updated_at: Instant | None = None
    expires_at: Instant | None = None
    valid_to: Instant | None = None
    superseded_by: SourceId | None = None
    restated_at: list[Instant] = Field([], max_length=16)
    sources: list[SourceId] = Field([], max_length=10_000)
    role: Literal["user", "assistant", "system", "tool"] | None = None
    name: Words | None = None
    thread_id: OptionalLabel = None
    access_count: Annotated[int, clamped(0, 2**40)] = 0
    last_accessed_at: Instant | None = None
    claim: ImportedClaim | None = None
    mentions: list[ImportedMention] | None = Field(None, max_length=32)
    relations: list[ImportedRelation] = Field([], max_length=64)

    @property
    def is_memory(self) -> bool:
        return self.type == "memory"

    @property
    def key_of_scope(self) -> str | None:
        key: str | None = getattr(self, _KEY_FIELDS[self.scope])
        return key or (self.user_id if self.scope == "session" else None)

    @model_validator(mode="before")
    @classmethod
    def read_only_the_type_of_other_lines(cls, sent: Any) -> Any:
        if isinstance(sent, dict) and sent.get("type") in OTHER_TYPES:
            return {name: sent[name] for name in ("type", "format", "version") if name in sent}
        return sent

    @model_validator(mode="after")
    def is_whole(self) -> Self:
        if self.type == "export" and not (self.format == FORMAT and 1 <= (self.version or 0) <= VERSION):
            raise ValueError(f"This release reads exports up to version {VERSION}. Upgrade Reverie")
        if not (self.is_memory or self.type in OTHER_TYPES):
            raise ValueError("`type` is not one that an export has")
        if self.is_memory:
            self._settle_address()
            self._check_content()
            if (self.status == "superseded" or self.superseded_by) and self.valid_to is None:
                raise ValueError("A superseded memory needs `validTo`")
            if self.valid_to is not None and self.id is None:
                raise ValueError("A superseded memory needs an `id`")
        return self

    def _settle_address(self) -> None:
        field = _KEY_FIELDS[self.scope]
        if self.scope != "user":
            self.user_id = self.author or self.user_id
        setattr(self, field, self.scope_key or getattr(self, field))
        if self.key_of_scope is None and self.scope != "org":
            raise ValueError(f"It does not say whose it is. The `{self.scope}` scope needs `{self.scope}Id`")

    def _check_content(self) -> None:
        longest = _LONGEST_WRITTEN[self.kind] * (_GROWTH if self.id else 1)
        if len(self.content) > longest or len(self.content.encode()) > _MOST_CONTENT_BYTES:
            raise ValueError(f"`content` is over {_LONGEST_WRITTEN[self.kind]:,} characters")
        if not self.content and self.kind != "graph":
            raise ValueError("`content` is empty")
