import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "clients/python"

TYPED_USE = """
from typing import assert_type
from reverie_client import AsyncReverie, Reverie, replies

def blocking(client: Reverie) -> None:
    assert_type(client.memory.recall("ada", "Where?", top_k=3), str)
    assert_type(client.smiths.runs.create("smt_1", "Hi"), replies.Run)
    for memory in client.memory.list_all(user_id="ada"):
        assert_type(memory, replies.Memory)
    client.memory.recall("ada", "Where?", top_k="3")  # type: ignore[arg-type]
    client.memory.write(user_id="ada")  # type: ignore[call-arg]

async def awaiting(client: AsyncReverie) -> None:
    assert_type(await client.memory.recall("ada", "Where?"), str)
    assert_type(await client.receipts.wait("id"), replies.Receipt)
    async for memory in client.memory.list_all(user_id="ada"):
        assert_type(memory, replies.Memory)
    async for chunk in await client.chat.completions.stream(model="m", messages=[]):
        assert_type(chunk.delta, str)
    client.memory.usage()  # type: ignore[unused-coroutine]
"""


def test_a_type_checker_tells_the_two_clients_apart(tmp_path):
    (tmp_path / "use.py").write_text(TYPED_USE)
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "use.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


def test_it_imports_only_what_its_own_package_declares():
    declared = tomllib.loads((CLIENT / "pyproject.toml").read_text())["project"]["dependencies"]
    imported = {
        line.split()[1].partition(".")[0]
        for file in CLIENT.glob("reverie_client/*.py")
        for line in file.read_text().splitlines()
        if line.startswith(("import ", "from "))
    }
    assert imported - sys.stdlib_module_names - {"reverie_client"} == {
        each.partition(">")[0] for each in declared
    }
