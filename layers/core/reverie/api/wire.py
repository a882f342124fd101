"""What all wire models share: naming, limits, and how values are read and written."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, to_json
from pydantic_core.core_schema import no_info_after_validator_function

from reverie import clock
from reverie.errors import PayloadTooLarge
from reverie.models.spend import Spend

N = TypeVar("N", int, float)

MAX_METADATA_BYTES = 8 * 1024
MAX_METADATA_DEPTH = 8


class SnakeRequest(BaseModel):
    """Unknown fields are ignored, and null means absent."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def drop_nulls(cls, sent: Any) -> Any:
        return (
            {name: value for name, value in sent.items() if value is not None}
            if isinstance(sent, dict)
            else sent
        )


class CamelRequest(SnakeRequest):
    model_config = ConfigDict(alias_generator=to_camel)


class SnakeReply(BaseModel):
    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


class CamelReply(SnakeReply):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Costed(CamelReply):
    cost_usd: float
    model: str
    provider: str


def cost_of(spend: Spend) -> dict[str, Any]:
    return {"cost_usd": spend.cost_usd, "model": spend.model, "provider": spend.provider}


@dataclass(frozen=True, slots=True, eq=False)
class _Clamped:
    low: float
    high: float

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return no_info_after_validator_function(
            lambda number: max(self.low, min(self.high, number)), handler(source)
        )

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        # `minimum` and `maximum` would promise a refusal.
        return {**handler(schema), "x-clamped": [self.low, self.high]}


def clamped(low: N, high: N) -> _Clamped:
    """Numbers out of bounds are brought within them, not refused."""
    return _Clamped(low, high)


def _read_instant(value: Any) -> int:
    try:
        instant = clock.from_datetime(datetime.fromisoformat(value.strip()))
        clock.to_datetime(instant)
    except (AttributeError, ValueError, OverflowError):
        raise ValueError(
            "must be an ISO 8601 date or time, such as 2026-01-15 or 2026-01-15T09:30:00Z"
        ) from None
    return instant


def _future(instant: int) -> int:
    if instant <= clock.now():
        raise ValueError("must be in the future")
    return instant


def bounded_metadata(metadata: dict[str, Any], *, most_bytes: int = MAX_METADATA_BYTES) -> dict[str, Any]:
    if len(to_json(metadata)) > most_bytes:
        raise PayloadTooLarge(f"`metadata` is over {most_bytes // 1024} KB.", param="metadata")
    _check_json(metadata, MAX_METADATA_DEPTH)
    return metadata


def _check_json(value: Any, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            raise PayloadTooLarge("`metadata` is more than 8 levels deep.", param="metadata")
        for child in value.values() if isinstance(value, dict) else value:
            _check_json(child, levels_left - 1)
    elif (isinstance(value, int) and not -(2**63) <= value < 2**64) or value in (math.inf, -math.inf):
        raise ValueError("holds a number that does not fit in 64 bits; send it as a string")


_DATE_TIME = WithJsonSchema({"type": "string", "format": "date-time"})

Instant = Annotated[int, BeforeValidator(_read_instant), _DATE_TIME]
FutureInstant = Annotated[Instant, AfterValidator(_future)]
Timestamp = Annotated[int, PlainSerializer(clock.to_iso), _DATE_TIME]
"""An instant in a reply."""

Label = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=256),
    Field(coerce_numbers_to_str=True),
]
OptionalLabel = Annotated[
    Label | None,
    BeforeValidator(lambda value: None if isinstance(value, str) and not value.strip() else value),
]
"""Blank counts as absent."""
FactText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_240)]
LongText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40_960)]
Fraction = Annotated[float, clamped(0.0, 1.0)]
Metadata = Annotated[dict[str, Any], AfterValidator(bounded_metadata)]
