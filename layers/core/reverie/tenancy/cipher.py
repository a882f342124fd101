"""Encryption at rest for the few secrets that must be read again, such as a project's model key."""

import os
import tempfile
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from reverie.errors import ProviderNotConfigured, Unavailable

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from mypy_boto3_kms import KMSClient

KEY_BYTES = 32
NONCE_BYTES = 12


class Cipher(Protocol):
    """`context` names the secret's owner and use. A sealed value opens only under the same context."""

    def seal(self, plain: str, context: str) -> bytes: ...

    def open(self, sealed: bytes, context: str) -> str: ...


class CannotOpen(ProviderNotConfigured):
    def __init__(self) -> None:
        super().__init__("The project's stored model key cannot be decrypted here. Store it again.")


class FileCipher:
    """AES-GCM under a key in a file that only its owner can read."""

    def __init__(self, path: Path | str) -> None:
        self._path = Path(path)

    def seal(self, plain: str, context: str) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, plain.encode(), context.encode())

    def open(self, sealed: bytes, context: str) -> str:
        from cryptography.exceptions import InvalidTag

        aes = self._aes
        try:
            return aes.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], context.encode()).decode()
        except (InvalidTag, ValueError):
            raise CannotOpen from None

    @cached_property
    def _aes(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if not self._path.exists():
            self._create_key()
        key = self._path.read_bytes()
        if len(key) != KEY_BYTES:
            raise Unavailable(f"The key file {self._path.name} is damaged. Restore it from a backup.")
        return AESGCM(key)

    def _create_key(self) -> None:
        """A link appears whole and never overwrites, so processes that race agree on one key."""
        folder = self._path.parent
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as draft:
            draft.write(os.urandom(KEY_BYTES))
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, self._path)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class KmsCipher:
    """Needs kms:Encrypt to seal and kms:Decrypt to open. CloudTrail records the context."""

    def __init__(self, client: "KMSClient", key_id: str) -> None:
        self._client = client
        self._key_id = key_id
        # Keyed by the sealed bytes, so a replaced or deleted key is never served from here.
        self._decrypt_once = lru_cache(maxsize=256)(self._decrypt)

    def seal(self, plain: str, context: str) -> bytes:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            return self._client.encrypt(
                KeyId=self._key_id, Plaintext=plain.encode(), EncryptionContext={"reverie": context}
            )["CiphertextBlob"]
        except (BotoCoreError, ClientError) as error:
            raise Unavailable("KMS could not encrypt the model key.") from error

    def open(self, sealed: bytes, context: str) -> str:
        return self._decrypt_once(bytes(sealed), context)

    def _decrypt(self, sealed: bytes, context: str) -> str:
        from botocore.exceptions import BotoCoreError, ClientError

        refusals = self._client.exceptions
        try:
            return self._client.decrypt(
                KeyId=self._key_id, CiphertextBlob=sealed, EncryptionContext={"reverie": context}
            )["Plaintext"].decode()
        except (refusals.InvalidCiphertextException, refusals.IncorrectKeyException):
            raise CannotOpen from None
        except (BotoCoreError, ClientError) as error:
            raise Unavailable("KMS could not decrypt the project's model key.") from error
