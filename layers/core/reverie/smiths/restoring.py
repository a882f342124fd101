"""Bringing agents and smiths back from an export, under their own ids. What is here already is left alone."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from reverie.chat.exported import checked_id, checked_metadata, damaged, record_in
from reverie.errors import MemoryNotWritten
from reverie.memory.writer import Written
from reverie.safety.screen import is_override
from reverie.smiths import agents, consolidation, directory, document, messages, runs, usage
from reverie.smiths.home import ALIVE, CONDENSED, ERASING, Home
from reverie.smiths.messages import Said
from reverie.smiths.records import LONGEST_DOCUMENT, Agent, Observation, Run, Smith, UsageLine
from reverie.store.protocol import ABSENT, ConditionFailed, Put, Write
from reverie.tenancy import audit
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant
from reverie.transfer.pages import batched
from reverie.writeback.payloads import storable, within_bytes

Sent = Mapping[str, Any]

_MESSAGES_PER_COMMIT = 50


class _Owned(Struct):
    smith_id: str
    is_condensed: bool = False


class _Document(Struct):
    content: Annotated[str, Meta(max_length=LONGEST_DOCUMENT)]


def restore(tenant: Tenant, lines: list[Sent]) -> int:
    """How many of the lines were new here."""
    restored = 0
    for (kind, smith_id), run in groupby(lines, key=_kind_and_owner):
        group = list(run)
        if smith_id is None:
            restored += sum(_DIRECTORY[kind](tenant, each) for each in group)
            continue
        home = Home(tenant, checked_id(group[0], "smt", smith_id))
        if not tenant.store.get([home.key(ALIVE)])[0]:
            raise damaged(group[0], "its smith is not here. Import the lines in the order of the export")
        if kind == "smith_message":
            restored += sum(_messages(home, batch) for batch in batched(group, _MESSAGES_PER_COMMIT))
        elif kind == "smith_document":
            restored += sum(_document(home, each) for each in group)
        else:
            restored += sum(_add(home, _ROWS[kind](home, each)) for each in group)
    return restored


def _kind_and_owner(sent: Sent) -> tuple[str, str | None]:
    return sent["type"], None if sent["type"] in _DIRECTORY else record_in(sent, _Owned).smith_id


def _agent(tenant: Tenant, sent: Sent) -> bool:
    agent = record_in(sent, Agent)
    agent_id = agents.default_agent(tenant).id if agent.is_default else checked_id(sent, "agt", agent.id)
    agent = replace(agent, id=agent_id, is_default=agent_id == agents.default_agent(tenant).id)
    with suppress(ConditionFailed):
        tenant.store.transact([agents.agent_row(tenant, agent), *audit.entry(tenant, "agent.create")])
        return True
    return False


def _smith(tenant: Tenant, sent: Sent) -> bool:
    smith = record_in(sent, Smith)
    home = Home(tenant, checked_id(sent, "smt", smith.id))
    checked_metadata(sent, {**smith.metadata, "": smith.display_name})
    if directory.find_smith(home)[0]:
        return False
    if tenant.store.get([home.key(ERASING)])[0]:
        raise damaged(sent, "that smith is still being deleted. Try again shortly")
    # One person's or one smith's export has no agents in it.
    if sent["data"].get("has_default_agent") or not agents.find_agent(tenant, smith.agent_id)[0]:
        smith = replace(smith, agent_id=agents.default_agent(tenant).id)
    stored, is_new = directory.create_smith(tenant, smith, Once(tenant))
    if stored.id != smith.id:
        raise damaged(
            sent, f"{stored.id} has the same `external_id` and agent. Delete it, or move it to another agent"
        )
    return is_new


def _document(home: Home, sent: Sent) -> bool:
    content = record_in(sent, _Document).content
    with suppress(MemoryNotWritten):
        if document.read_document(home).version == 1:
            return bool(document.replace_document(home, content, Once(home.tenant)))
    return False


def _messages(home: Home, lines: Sequence[Sent]) -> int:
    tenant = home.tenant
    given = {messages.place_of(home, said := record_in(each, Said)): (said, each) for each in lines}
    absent = [
        given[key] for key, row in zip(given, tenant.store.get(list(given)), strict=True) if row is None
    ]
    if not absent:
        return 0

    def alongside(written: Written) -> list[Write]:
        pairs = zip(written.memories, absent, strict=True)
        condensed = [memory.seq for memory, (_, sent) in pairs if memory and sent["data"].get("is_condensed")]
        return [home.is_alive, *([Put(home.key(CONDENSED), number=max(condensed) + 1)] if condensed else [])]

    said_here = [replace(said, content=storable(tenant, said.content) or "…") for said, _ in absent]
    try:
        return len(
            messages.store_messages(home, said_here, alongside, charges_write=False).of_kind("message")
        )
    except ConditionFailed:
        home.row(ALIVE)
        return _messages(home, lines)


def _observation(home: Home, sent: Sent) -> list[Put]:
    observation = record_in(sent, Observation)
    checked_id(sent, "obs", observation.id)
    content = home.tenant.redactor.text(observation.content)
    return (
        []
        if is_override(content)
        else consolidation.observation_rows(home, replace(observation, content=content))
    )


def _run(home: Home, sent: Sent) -> list[Put]:
    tenant, run = home.tenant, record_in(sent, Run)
    checked_id(sent, "run", run.id)
    if len(run.input) > 50 or len(run.warnings) > 8:
        raise damaged(sent, "it has more messages or warnings than a run can")

    def note(text: str) -> str:
        return within_bytes(storable(tenant, text), 500)

    has_ended = run.status in ("completed", "failed")
    run = replace(
        run,
        status=run.status if has_ended else "failed",
        error=run.error and note(run.error) if has_ended else runs.STOPPED,
        stop_reason=run.stop_reason and note(run.stop_reason),
        warnings=list(map(note, run.warnings)),
        input=runs.storable_input(tenant, run.input),
        output=storable(tenant, run.output),
        metadata=tenant.redactor.json(checked_metadata(sent, run.metadata)),
    )
    return [runs.run_row(home, run)]


def _usage(home: Home, sent: Sent) -> list[Put]:
    line = record_in(sent, UsageLine)
    checked_id(sent, "use", line.id)
    if line.run_id is not None:
        checked_id(sent, "run", line.run_id)
    return [usage.usage_row(home, replace(line, model=line.model[:256]))]


def _add(home: Home, rows: list[Put]) -> bool:
    if not rows:
        return False
    with suppress(ConditionFailed):
        home.tenant.store.transact(
            [home.is_alive, *(dataclasses.replace(row, expect=ABSENT) for row in rows)]
        )
        return True
    return False


_DIRECTORY: dict[str, Callable[[Tenant, Sent], bool]] = {"agent": _agent, "smith": _smith}
_ROWS: dict[str, Callable[[Home, Sent], list[Put]]] = {
    "smith_observation": _observation,
    "smith_run": _run,
    "smith_usage": _usage,
}
LINE_TYPES = frozenset({*_DIRECTORY, *_ROWS, "smith_document", "smith_message"})
