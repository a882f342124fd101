"""`Idempotency-Key`: a record that commits with a request's effect, so that a repeat has none."""

from dataclasses import dataclass
from typing import TypeVar

from msgspec import Raw, Struct, msgpack

from reverie import clock
from reverie.errors import BadRequest
from reverie.store.protocol import ABSENT, Key, Put, Write
from reverie.tenancy.tenant import Tenant

T = TypeVar("T")


class _Record(Struct):
    request: str
    outcome: Raw


@dataclass(frozen=True, slots=True)
class Once:
    """Without a key from the caller, it finds nothing and records nothing."""

    tenant: Tenant
    key: Key | None = None
    request: str = ""

    @classmethod
    def for_request(cls, tenant: Tenant, route: str, idempotency_key: str, body: object) -> "Once":
        name = tenant.keyed_hash("once", tenant.credential.subject, route, idempotency_key)
        return cls(tenant, tenant.store.key(f"once#{name}"), tenant.keyed_hash("request", body))

    def part(self, name: str) -> "Once":
        """For a request that commits several times."""
        return Once(self.tenant, self.key and self.key._replace(sort=name), self.request)

    def earlier(self, outcome_type: type[T]) -> T | None:
        row = self.tenant.store.get([self.key])[0] if self.key else None
        if row is None:
            return None
        record = msgpack.decode(row.body, type=_Record)
        if record.request != self.request:
            raise BadRequest(
                "This Idempotency-Key was used for a different request.", param="Idempotency-Key"
            )
        return msgpack.decode(record.outcome, type=outcome_type)

    def record(self, outcome: object) -> list[Write]:
        """`outcome` holds ids and counts, never text. The write fails if a repeat has committed meanwhile."""
        if self.key is None:
            return []
        body = msgpack.encode(_Record(self.request, Raw(msgpack.encode(outcome))))
        return [Put(self.key, body, expect=ABSENT, expires=clock.now() + clock.DAY)]
