"""The two programs that a build needs: uv, and the version of Python that the functions run on."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache" / "lambda"
PYTHON_VERSION = "3.13"


class BuildFailed(Exception):
    pass


def run(*command: str | Path, stdin: str = "") -> str:
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=ROOT)
    if result.returncode:
        output = (result.stdout + result.stderr).strip()[-2000:]
        raise BuildFailed(f"{Path(command[0]).name} {command[1]} failed:\n{output}")
    return result.stdout


def uv(*arguments: str | Path, stdin: str = "") -> str:
    program = shutil.which("uv", path=ROOT / ".tools" / "bin") or shutil.which("uv")
    if program is None:
        raise BuildFailed("Building the layers needs uv. `make synth` installs it, as does `pip install uv`.")
    return run(program, *arguments, stdin=stdin)


@cache
def lambda_python() -> Path:
    """Bytecode suits only the version that wrote it. If the machine lacks ours, it goes in the cache."""
    with FileLock(CACHE / "python.lock"):
        if python := _installed_python():
            return python
        try:
            if shutil.which("micromamba"):
                wanted = f"python={PYTHON_VERSION}"
                run(
                    "micromamba",
                    "create",
                    "-qy",
                    "-p",
                    CACHE / "python" / "conda",
                    "-c",
                    "conda-forge",
                    wanted,
                )
            else:
                uv("python", "install", "--no-bin", "--install-dir", CACHE / "python", PYTHON_VERSION)
        except BuildFailed as failure:
            raise BuildFailed(f"The layers need python{PYTHON_VERSION} on PATH. {failure}") from None
        python = _installed_python()
        assert python
        return python


def _installed_python() -> Path | None:
    name = f"python{PYTHON_VERSION}"
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    on_path = [Path(folder, name) for folder in os.get_exec_path()]
    for candidate in (*on_path, *pyenv.glob(f"versions/*/bin/{name}"), *CACHE.glob(f"python/*/bin/{name}")):
        try:
            # A pyenv shim exists, and fails, when its version is not the selected one.
            return Path(run(candidate, "-Ic", "import sys, zlib; print(sys._base_executable)").strip())
        except (BuildFailed, OSError):
            continue
    return None
