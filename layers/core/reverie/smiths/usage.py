"""Every model call made for a smith is billed on a line of its own."""

from msgspec import msgpack

from reverie import clock
from reverie.models.spend import Spend
from reverie.scope import keys
from reverie.smiths.home import USAGE, Home, no_such_smith
from reverie.smiths.records import UsageKind, UsageLine
from reverie.store.protocol import ConditionFailed, Put


def usage_line(home: Home, kind: UsageKind, spend: Spend, run_id: str | None = None) -> UsageLine:
    return UsageLine(
        id=keys.sortable_id("use"),
        kind=kind,
        run_id=run_id,
        model=spend.model,
        input_tokens=spend.input_tokens,
        output_tokens=spend.output_tokens,
        provider_cost=spend.cost_usd,
        margin=spend.cost_usd * home.tenant.project.terms.margin,
        created_at=clock.now(),
    )


def usage_row(home: Home, line: UsageLine) -> Put:
    return Put(home.key(USAGE + line.id), msgpack.encode(line))


def bill(home: Home, kind: UsageKind, spend: Spend) -> None:
    try:
        home.tenant.store.transact([home.is_alive, usage_row(home, usage_line(home, kind, spend))])
    except ConditionFailed:
        raise no_such_smith() from None
