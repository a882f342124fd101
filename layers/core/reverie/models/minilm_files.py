"""Finding the built-in model's files, and downloading them once."""

import hashlib
import os
import sys
from pathlib import Path

from reverie.errors import ProviderNotConfigured

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
CHECKSUMS = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
FOLDER_VARIABLE = "REVERIE_MODEL_DIR"


def fetch() -> Path:
    """A folder that holds every file of `CHECKSUMS`. Only a missing or damaged one is downloaded."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    folder = Path(chosen).expanduser() if chosen else _cache_folder()
    for name in CHECKSUMS:
        if not _is_intact(folder, name):
            _download(folder, name)
    return folder


def _cache_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "reverie", "all-MiniLM-L6-v2")


def _is_intact(folder: Path, name: str) -> bool:
    try:
        with (folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == CHECKSUMS[name]
    except OSError:
        return False


def _download(folder: Path, name: str) -> None:
    print(f"Downloading {name} of the embedding model {REPOSITORY} to {folder}", file=sys.stderr)
    try:
        from huggingface_hub import hf_hub_download

        damaged = (folder / name).exists()
        hf_hub_download(
            REPOSITORY, name, revision=REVISION, local_dir=folder, token=False, force_download=damaged
        )
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise _missing(folder, name, f"could not be downloaded ({type(error).__name__})") from error
    if not _is_intact(folder, name):
        raise _missing(folder, name, "does not match its checksum")


def _missing(folder: Path, name: str, problem: str) -> ProviderNotConfigured:
    return ProviderNotConfigured(
        f"The embedding model's file {folder / name} {problem}. Connect to huggingface.co once, or set "
        f"{FOLDER_VARIABLE} to a folder that holds {' and '.join(CHECKSUMS)} from {REPOSITORY}."
    )
