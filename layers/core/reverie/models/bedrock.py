"""Bedrock's bearer tokens, signed with the function's role."""

import threading
from datetime import timedelta

from aws_bedrock_token_generator import provide_token
from botocore.credentials import CredentialProvider, Credentials
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session

from reverie.errors import ProviderNotConfigured

LIFETIME = timedelta(minutes=15)


class RoleTokens(CredentialProvider):
    """A token dies with the credentials that signed it. Signing is local, so each call gets a new one."""

    def __init__(self, region: str) -> None:
        self._region = region
        self._session = Session()
        self._lock = threading.Lock()

    def load(self) -> Credentials | None:
        with self._lock:
            found = self._session.get_credentials()
        # Freezing renews credentials that are about to expire, and reads their three parts together.
        frozen = found.get_frozen_credentials() if found else None
        return frozen and Credentials(frozen.access_key or "", frozen.secret_key or "", frozen.token)

    def token(self) -> str:
        try:
            return str(provide_token(self._region, self, LIFETIME))
        except (RuntimeError, BotoCoreError, ClientError):
            raise ProviderNotConfigured(
                "Bedrock needs AWS credentials, or a key in AWS_BEARER_TOKEN_BEDROCK."
            ) from None
