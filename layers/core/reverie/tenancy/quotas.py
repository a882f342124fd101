"""The two gates: how many memories a project stores, and how many operations it and its users make."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from reverie import clock
from reverie.errors import OpsQuotaExceeded, QuotaUnavailable, RateLimited, StoredQuotaExceeded, Unavailable
from reverie.store.protocol import Add, ConditionFailed, Key
from reverie.tenancy.address import Address
from reverie.tenancy.tenant import Tenant

Operation = Literal["search", "write"]

# One row takes about 1,000 writes a second, so an uncapped counter is spread over several.
_SHARDS = 8
_COUNTER = "count#"
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Charge:
    counter: str
    amount: int
    limit: int | None
    op: str | None = None
    """None for the stored count."""
    scope: Literal["project", "user"] = "project"
    resets_at: int | None = None


def stored_charges(tenant: Tenant, amount: int) -> list[Charge]:
    return [Charge("stored", amount, tenant.project.limits.stored)] if amount else []


def monthly_charge(tenant: Tenant, op: Operation) -> Charge:
    limits = tenant.project.limits
    month = clock.to_datetime(clock.now()).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    resets_at = clock.from_datetime((month + timedelta(days=32)).replace(day=1))
    limit = limits.searches_monthly if op == "search" else limits.writes_monthly
    return Charge(f"{op}#{resets_at}", 1, limit, op, "project", resets_at)


def operation_charges(tenant: Tenant, op: Operation, address: Address) -> list[Charge]:
    limits = tenant.project.limits
    daily = limits.user_searches_daily if op == "search" else limits.user_writes_daily
    charges = [monthly_charge(tenant, op)]
    if daily is not None:
        charges.append(_daily_charge(tenant, op, address.user_id or address.locator, daily))
    return charges


def used(tenant: Tenant, charges: Sequence[Charge]) -> list[int]:
    return [sum(shards) for shards in _read(tenant, charges)]


def admit(tenant: Tenant, charges: Sequence[Charge]) -> list[Add]:
    """Refuses the first charge that does not fit. The writes fail if others take the room first."""
    capped = [charge for charge in charges if charge.limit is not None and charge.amount > 0]
    counts = dict(zip(capped, _read(tenant, capped), strict=True))
    adds = []
    for charge in charges:
        expires = charge.resets_at and charge.resets_at + clock.DAY
        if charge.limit is None:
            adds.append(Add(random.choice(_shards(tenant, charge)), charge.amount, expires=expires))
            continue
        # A cap needs one row to test, so capped counting uses the first shard alone.
        shards = counts.get(charge)
        if shards and sum(shards) + charge.amount > charge.limit:
            raise _refusal(tenant, charge, sum(shards))
        ceiling = charge.limit - sum(shards[1:]) if shards else None
        adds.append(Add(_shards(tenant, charge)[0], charge.amount, ceiling, expires))
    return adds


def require_room_to_write(tenant: Tenant, address: Address) -> None:
    """Refuses before a model is paid. The commit checks again."""
    stored = [] if address.kind == "smith" else stored_charges(tenant, 1)
    admit(tenant, stored + operation_charges(tenant, "write", address))


@contextmanager
def charged(tenant: Tenant, charges: Sequence[Charge]) -> Iterator[None]:
    """Takes capped charges outside any transaction, and gives them back if the work fails."""
    with refundable(tenant, charges) as take:
        take(admit(tenant, charges))
        yield


@contextmanager
def refundable(tenant: Tenant, charges: Sequence[Charge]) -> Iterator[Callable[[Sequence[Add]], None]]:
    """As `charged`, for work that runs while it is being charged. Its function takes what `admit` gave."""
    taken: list[Add] = []

    def take(adds: Sequence[Add]) -> None:
        for charge, add in zip(charges, adds, strict=True):
            try:
                tenant.store.add(add)
            except ConditionFailed:
                raise _refusal(tenant, charge, charge.limit or 0) from None
            taken.append(add)

    try:
        yield take
    except Exception:
        for add in taken:
            _count(tenant, replace(add, amount=-add.amount, ceiling=None))
        raise


def count_uncapped(tenant: Tenant, charges: Sequence[Charge]) -> None:
    for add in admit(tenant, charges):
        _count(tenant, add)


def token_call_charges(tenant: Tenant) -> list[Charge]:
    """A browser's token gets only so many model calls a day."""
    credential = tenant.credential
    if not credential.is_restricted:
        return []
    holder = f"{credential.kind}:{credential.subject}"
    return [_daily_charge(tenant, "model", holder, tenant.settings.token_calls_daily)]


def is_counter(key: Key) -> bool:
    return key.sort == _COUNTER


def _count(tenant: Tenant, add: Add) -> None:
    try:
        tenant.store.add(add)
    except Unavailable:
        _log.warning("A usage counter could not be updated")


def _daily_charge(tenant: Tenant, op: str, user: str, limit: int) -> Charge:
    resets_at = (clock.now() // clock.DAY + 1) * clock.DAY
    return Charge(f"{op}#{resets_at}#{tenant.keyed_hash('user', user)}", 1, limit, op, "user", resets_at)


def _shards(tenant: Tenant, charge: Charge) -> list[Key]:
    count = _SHARDS if charge.scope == "project" else 1
    return [tenant.store.key(f"{_COUNTER}{charge.counter}#{shard}", _COUNTER) for shard in range(count)]


def _read(tenant: Tenant, charges: Sequence[Charge]) -> list[list[int]]:
    shards = [_shards(tenant, charge) for charge in charges]
    try:
        rows = tenant.store.get([key for keys in shards for key in keys])
    except Unavailable as outage:
        raise QuotaUnavailable("The quota cannot be checked just now. Try again.") from outage
    counts = {row.key: row.number for row in rows if row}
    return [[counts.get(key, 0) for key in keys] for keys in shards]


def _refusal(tenant: Tenant, charge: Charge, spent: int) -> RateLimited:
    terms = tenant.project.terms
    extras = {"upgradeUrl": terms.upgrade_url, "tier": terms.tier, "used": spent, "limit": charge.limit}
    if charge.resets_at is None:
        message = (
            f"The project stores {spent} of its {charge.limit} memories, and this write adds {charge.amount}."
        )
        return StoredQuotaExceeded(message, param=None, retry_after_ms=None, **extras)
    wait = max(1, charge.resets_at - clock.now())
    period = "monthly" if charge.scope == "project" else "daily"
    return OpsQuotaExceeded(
        f"The {charge.scope}'s {period} limit of {charge.limit} {charge.op} operations is used up.",
        param=None,
        retry_after_ms=wait,
        op=charge.op,
        scope=charge.scope,
        retryAfterMs=wait,
        **extras,
    )
