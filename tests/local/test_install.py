"""Installing outside the checkout, with only the dependencies that the package declares."""

import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from reverie.models.minilm_files import fetch
from tests.support.processes import run, serving

ROOT = Path(__file__).parents[2]
UV = ROOT / ".tools/bin/uv"


def uv(*arguments):
    subprocess.run([UV, "-q", *arguments], check=True)


def built_wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of the tracked files as they are now, so that it works in a source archive too."""
    git = [
        "git",
        f"--git-dir={folder}/repository.git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
    ]
    subprocess.run([*git, "init", "-q", "--bare"], check=True)
    for step in (["add", "-A"], ["commit", "-qm", "Snapshot"]):
        subprocess.run([*git, f"--work-tree={ROOT}", *step], check=True, cwd=ROOT)
    return f"git+file://{folder}/repository.git"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_serves(tmp_path, source):
    fetch()
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--python", tmp_path / "venv", "-c", ROOT / "requirements.lock", source(tmp_path))
    command = tmp_path / "venv/bin/reverie"
    assert run("--help", command=command, cwd=tmp_path).returncode == 0

    with serving(tmp_path / "data", command=command, HF_HUB_OFFLINE="1") as server:
        for page in ("health", "console", "docs"):
            assert (
                httpx.get(f"{server.url}/{page}", follow_redirects=True, trust_env=False).status_code == 200
            )
        server.http.post("remember", json={"userId": "ada", "user": "I keep bees. Mail ada@example.com."})
        assert "bees" in server.http.post("recall", json={"userId": "ada", "query": "bees"}).json()["context"]
