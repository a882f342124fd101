import subprocess
import sys

import boto3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moto import mock_aws

from reverie.errors import Unavailable
from reverie.tenancy.cipher import CannotOpen, FileCipher, KmsCipher


@pytest.fixture(scope="module", params=["file", "kms"])
def cipher(request, tmp_path_factory):
    if request.param == "file":
        yield FileCipher(tmp_path_factory.mktemp("keys") / "secret.key")
        return
    with mock_aws():
        client = boto3.client("kms", region_name="us-east-1")
        yield KmsCipher(client, client.create_key()["KeyMetadata"]["KeyId"])


@given(st.text(min_size=1, max_size=200))
def test_what_is_sealed_opens(cipher, plain):
    assert cipher.open(cipher.seal(plain, "project"), "project") == plain


def test_a_sealed_key_is_unreadable_and_opens_only_for_its_owner(cipher):
    sealed = cipher.seal("sk-secret", "first")
    assert b"sk-secret" not in sealed
    assert cipher.open(sealed, "first") == "sk-secret"
    for value, context in [(sealed, "second"), (sealed[:-1], "first")]:
        with pytest.raises(CannotOpen):
            cipher.open(value, context)


def test_processes_that_start_together_agree_on_one_private_key_file(tmp_path):
    path = tmp_path / "new" / "secret.key"
    code = (
        "import sys; from reverie.tenancy.cipher import FileCipher;"
        "print(FileCipher(sys.argv[1]).seal('sk', 'c').hex())"
    )
    racers = [subprocess.Popen([sys.executable, "-c", code, path], stdout=subprocess.PIPE) for _ in range(4)]
    sealed = [bytes.fromhex(racer.communicate()[0].decode()) for racer in racers]
    assert [FileCipher(path).open(value, "c") for value in sealed] == ["sk"] * 4
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_a_damaged_key_file_is_reported_and_left_alone(tmp_path):
    path = tmp_path / "secret.key"
    path.write_bytes(b"short")
    with pytest.raises(Unavailable, match="damaged"):
        FileCipher(path).seal("sk", "c")
    assert path.read_bytes() == b"short"
