"""Project keys and short-lived tokens."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, msgpack

from reverie import clock
from reverie.errors import NotFound
from reverie.scope import keys
from reverie.store.protocol import ABSENT, Delete, Key, Put, Store, Write, scan
from reverie.tenancy.project_store import project_partition
from reverie.tenancy.records import Credential, CredentialKind

decode_credential = msgpack.Decoder(Credential).decode
_NAMES_ITS_PROJECT = re.compile(r"rv[kt]_([0-9a-f]{16})_[\w-]+")


class Issued(NamedTuple):
    credential: Credential
    secret: str
    writes: list[Write]
    """Not yet applied, so that they can commit with something else."""


class _Listing(Struct):
    credential: Credential
    lookup: Key


def lookup_key(secret: str) -> Key:
    return Key("credential#" + hashlib.sha256(secret.encode(errors="replace")).hexdigest(), "-")


def project_named_by(secret: str) -> str | None:
    """Only a hint, which lets the project be read together with the credential."""
    match = _NAMES_ITS_PROJECT.fullmatch(secret)
    return f"prj_{match[1]}" if match else None


def issue(
    project_id: str,
    kind: CredentialKind,
    *,
    name: str | None = None,
    subject: str | None = None,
    permissions: Sequence[str] = (),
    expires_at: int | None = None,
    secret: str | None = None,
) -> Issued:
    label = "key" if kind == "key" else "tok"
    secret = secret or f"rv{label[0]}_{project_id.removeprefix('prj_')}_{secrets.token_urlsafe(32)}"
    credential = Credential(
        id=f"{label}_{secrets.token_hex(8)}",
        project=project_id,
        kind=kind,
        name=name,
        subject=subject,
        permissions=tuple(permissions),
        created_at=clock.now(),
        expires_at=expires_at,
    )
    lookup = lookup_key(secret)
    listing = msgpack.encode(_Listing(credential, lookup))
    writes: list[Write] = [
        Put(lookup, msgpack.encode(credential), expect=ABSENT, expires=expires_at),
        Put(_listing_key(project_id, credential.id), listing, expires=expires_at),
    ]
    if subject:
        writes.append(
            Put(Key(_tokens_of(project_id, kind, subject), credential.id), listing, expires=expires_at)
        )
    return Issued(credential, secret, writes)


def list_keys(store: Store, project_id: str) -> list[Credential]:
    rows = scan(store, _listing_key(project_id, "").partition, "key_")
    listed = (msgpack.decode(row.body, type=_Listing).credential for row in rows)
    return sorted(listed, key=lambda credential: credential.created_at)


def revocation(store: Store, project_id: str, credential_id: str, *, label: str = "key") -> list[Write]:
    is_id = re.fullmatch(label + "_[0-9a-f]{16}", credential_id)
    row = store.get([_listing_key(project_id, credential_id)])[0] if is_id else None
    if row is None:
        raise NotFound("This project has no key or token with that id.")
    return [*_deletions(row.body)]


def revoke_tokens_of(store: Store, project_id: str, kind: CredentialKind, subject: str) -> None:
    for row in scan(store, _tokens_of(project_id, kind, subject)):
        store.transact(_deletions(row.body))


def _deletions(listing: bytes) -> list[Delete]:
    listed = msgpack.decode(listing, type=_Listing)
    token = listed.credential
    held = [Key(_tokens_of(token.project, token.kind, token.subject), token.id)] if token.subject else []
    return [Delete(key) for key in (listed.lookup, _listing_key(token.project, token.id), *held)]


def _tokens_of(project_id: str, kind: CredentialKind, subject: str) -> str:
    return project_partition(project_id, "tokens#" + keys.locator(project_id, kind, subject))


def _listing_key(project_id: str, credential_id: str) -> Key:
    return Key(project_partition(project_id, "credentials"), credential_id)
