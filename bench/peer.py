"""Mem0, the peer that Reverie is compared with. It runs in an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench.conversations import ROOT, Document
from bench.harness import batches, progress
from reverie.models.minilm_files import fetch

STORES = {"qdrant": "Mem0 (Qdrant)", "faiss": "Mem0 (Faiss)"}
Job = dict[str, Any]

_ENVIRONMENT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "reverie", "mem0-2.2.1")
_PYTHON = _ENVIRONMENT / "bin" / "python"
_PACKAGES = ("mem0ai==2.2.1", "spacy", "fastembed", "faiss-cpu", "onnxruntime", "tokenizers")
_SPACY_MODEL = "en_core_web_sm"


def search_job(
    store: str, folder: Path, documents: Sequence[Document], queries: Sequence[str], k: int
) -> Job:
    """Answered with `hits`, as texts, and `seconds`, for each query. Each user has a store to itself."""
    threads = [[document.text for document in batch] for batch in batches(documents)]
    return {"store": store, "folder": str(folder), "threads": threads, "queries": queries, "k": k}


def write_job(store: str, folder: Path, texts: Sequence[str], batch: int) -> Job:
    """Answered with the `seconds` that it took in all."""
    return {"store": store, "folder": str(folder), "texts": texts, "batch": batch}


def run(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    _install()
    with tempfile.TemporaryDirectory() as home:
        answers = Path(home, "answers.json")
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "layers" / "core")]),
            "MEM0_TELEMETRY": "False",
            "MEM0_DIR": home,
            "HF_HUB_OFFLINE": "1",
        }
        command = [_PYTHON, "-m", "bench.peer_worker", fetch(), answers]
        subprocess.run(command, input=json.dumps(jobs), text=True, env=environment, check=True)
        return json.loads(answers.read_text())


def _install() -> None:
    done = _ENVIRONMENT / ".installed"
    if done.exists():
        return
    progress(f"Installing Mem0 in {_ENVIRONMENT}")
    try:
        subprocess.run([sys.executable, "-m", "venv", "--clear", _ENVIRONMENT], check=True)
        subprocess.run([_PYTHON, "-m", "pip", "install", "-q", "--no-compile", *_PACKAGES], check=True)
        _install_spacy_model()
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"Mem0 could not be installed ({error}). --no-mem0 measures without it.") from error
    done.touch()


def _install_spacy_model() -> None:
    """Without it Mem0 silently drops lemmas and entities. It is on conda-forge and GitHub, not on PyPI."""
    if not shutil.which("micromamba"):
        subprocess.run([_PYTHON, "-m", "spacy", "download", _SPACY_MODEL], check=True)
        return
    prefix = _ENVIRONMENT / "spacy-model"
    create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", prefix]
    subprocess.run([*create, f"spacy-model-{_SPACY_MODEL}"], check=True)
    holder = next(prefix.rglob(_SPACY_MODEL)).parent
    (next(_ENVIRONMENT.glob("lib/*/site-packages")) / "spacy-model.pth").write_text(str(holder))
