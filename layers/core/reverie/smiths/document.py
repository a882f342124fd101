"""The working-memory document. Its row's number is its version."""

from typing import NamedTuple

from reverie.errors import BadRequest, MemoryNotWritten
from reverie.safety.screen import is_override
from reverie.smiths.directory import audited
from reverie.smiths.home import DOCUMENT, Home
from reverie.smiths.records import LONGEST_DOCUMENT
from reverie.store.protocol import ConditionFailed, Put
from reverie.tenancy.idempotency import Once


class Document(NamedTuple):
    content: str
    version: int


def read_document(home: Home) -> Document:
    row = home.row(DOCUMENT)
    return Document(row.body.decode(), row.number)


def replacing(home: Home, old: Document, content: str) -> Put:
    return Put(home.key(DOCUMENT), content.encode(), old.version + 1, old.version)


def replace_document(home: Home, content: str, once: Once) -> str:
    """Returns the text as stored. It beats the rewrite of any run under way."""
    tenant, old = home.tenant, read_document(home)
    if content:  # Emptying the document is an erasure, which is never blocked.
        tenant.require_enabled()
    content = tenant.redactor.text(content)
    if len(content) > LONGEST_DOCUMENT:
        raise BadRequest("`content` is over 32,768 characters once it is redacted.", param="content")
    if is_override(content):
        raise MemoryNotWritten(
            "The document reads as an attempt to override instructions, so it was not stored."
        )
    while not once.earlier(bool):
        try:
            tenant.store.transact(
                [replacing(home, old, content), *once.record(True), *audited(home, "document.replace")]
            )
            break
        except ConditionFailed:
            old = read_document(home)
    tenant.store.scrub()
    return content
