"""Bringing memories in, from an export or from elsewhere."""

from pydantic import Field

from reverie.api.import_lines import MOST_RECORDS, ImportLine
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, CamelRequest
from reverie.chat import privacy as chat_lines
from reverie.extraction.facts import Claim, Fact, Name, Relation
from reverie.scope.records import Use
from reverie.smiths import restoring as smith_lines
from reverie.tenancy.address import Address
from reverie.tenancy.tenant import Tenant
from reverie.transfer.importing import MOST_FORMER_IDS, import_records
from reverie.transfer.records import Record

route = Router("key")

_RESTORERS = ((chat_lines.RESTORERS, chat_lines.restore), (smith_lines.LINE_TYPES, smith_lines.restore))


class ImportRequest(CamelRequest):
    records: list[ImportLine] = Field(min_length=1, max_length=MOST_RECORDS)


class ImportReply(CamelReply):
    imported: int
    skipped: int = Field(description="Lines that were here already, had expired or were screened out.")
    expired: list[int] = Field(description="Places in `records`.")
    screened: list[int] = Field(description="Places in `records`.")


@route("POST", "/v1/memory/import")
def import_lines(call: Call, request: ImportRequest) -> ImportReply:
    """Store up to 200 lines of an export. A repeat adds nothing, and an old id still finds its memory."""
    lines = {place: line for place, line in enumerate(request.records) if line.is_memory}
    outcomes = import_records(call.tenant, [_record(call.tenant, line) for line in lines.values()])
    # As in an export's count, a line that only supports the graph is no memory.
    counted = {at: each for at, each in zip(lines, outcomes, strict=True) if lines[at].kind != "graph"}
    imported = sum(outcome == "imported" for outcome in counted.values())
    others = restored = 0
    for line_types, restore in _RESTORERS:
        sent = [line for line in call.sent["records"] if line.get("type") in line_types]
        others, restored = others + len(sent), restored + restore(call.tenant, sent)
    return ImportReply(
        imported=imported + restored,
        skipped=len(counted) - imported + others - restored,
        expired=[place for place, outcome in counted.items() if outcome == "expired"],
        screened=[place for place, outcome in counted.items() if outcome == "screened"],
    )


def _record(tenant: Tenant, line: ImportLine) -> Record:
    address = line.address(tenant)
    first, *later = dict.fromkeys([*line.former_ids, line.id or _made_up_id(tenant, address, line)])
    used_at = line.last_accessed_at
    return Record(
        address=address,
        ids=(first, *later[1 - MOST_FORMER_IDS :]),
        is_restored=line.id is not None,
        content=line.content,
        kind=line.kind,
        importance=line.importance,
        occurred_at=line.created_at if line.occurred_at is None else line.occurred_at,
        expires_at=line.expires_at,
        metadata=line.metadata,
        tags={str(name): value for name, value in line.tags.items()},
        key=line.key,
        role=line.role or ("user" if line.kind == "message" else None),
        speaker=line.name,
        thread=line.thread_id,
        fact=_reading(line),
        created_at=line.created_at,
        updated_at=line.updated_at,
        valid_to=line.valid_to,
        superseded_by=line.superseded_by,
        restated_at=tuple(sorted(line.restated_at)),
        sources=tuple(line.sources),
        use=Use(line.access_count, used_at) if line.access_count and used_at is not None else None,
        entities={mention.name: mention.entity for mention in line.mentions or ()},
    )


def _made_up_id(tenant: Tenant, address: Address, line: ImportLine) -> str:
    said = (line.kind, line.content, line.key, line.occurred_at, line.created_at, line.metadata, line.tags)
    place = (address.locator, address.namespace, address.author, line.thread_id, line.role, line.name)
    return "row_" + tenant.keyed_hash("import", place, said)


def _reading(line: ImportLine) -> Fact | None:
    """What an extractor once found in it. A model may have, and nothing here could find that again."""
    if line.mentions is None:
        return None
    names = {mention.entity: mention.name for mention in line.mentions}
    return Fact(
        line.content,
        names=tuple(Name(mention.name, mention.type) for mention in line.mentions),
        relations=tuple(
            Relation(names[each.source], each.relation, names[each.target])
            for each in line.relations
            if each.source in names and each.target in names
        ),
        claims=(Claim(**line.claim.model_dump()),) if line.claim else (),
    )
