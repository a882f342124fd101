"""Makes each layer and each function's code into a zip file, named for everything that went into it."""

import hashlib
import json
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from botocore.loaders import Loader
from filelock import FileLock

from infra.packaging.layers import AWS_SERVICES, CORE, LIBRARIES, MODEL_FOLDER, NEVER_IMPORTED
from infra.packaging.tools import CACHE, PYTHON_VERSION, ROOT, lambda_python, run, uv
from reverie.models import minilm_files

# Lambda's Python runs on Amazon Linux 2023, which has glibc 2.34. Its Arm machines hide the list of
# processors, and ONNX Runtime aborts without it (microsoft/onnxruntime#10038).
_PLATFORM = "x86_64-manylinux_2_34"
_LOCK = ROOT / "requirements.lock"
_PACKAGE = ROOT / "layers" / "core" / "reverie"
_RECIPE = sorted(Path(__file__).parent.glob("*.py"))


@dataclass(frozen=True)
class Package:
    folder: Path
    """The unpacked files."""

    @property
    def archive(self) -> Path:
        return self.folder.with_suffix(".zip")

    @property
    def unzipped_bytes(self) -> int:
        with zipfile.ZipFile(self.archive) as archive:
            return sum(member.file_size for member in archive.infolist())


@dataclass(frozen=True)
class Build:
    layers: dict[str, Package]
    functions: dict[str, Package]


def build(functions: Iterable[str]) -> Build:
    inputs = [_LOCK, Path(minilm_files.__file__)]
    with ThreadPoolExecutor() as threads:
        layers = {
            name: threads.submit(_cached, name, inputs, partial(_add_libraries, name)) for name in LIBRARIES
        }
        layers[CORE] = threads.submit(_own_code, CORE, _PACKAGE, "python/reverie", "/opt")
        code = {
            name: threads.submit(_own_code, f"function-{name}", ROOT / "functions" / name, "", "/var/task")
            for name in functions
        }
    return Build(
        {name: future.result() for name, future in layers.items()},
        {name: future.result() for name, future in code.items()},
    )


def _cached(name: str, inputs: list[Path], fill: Callable[[Path], None]) -> Package:
    digest = hashlib.sha256(name.encode())
    for path in (*_RECIPE, *inputs):
        digest.update(path.name.encode() + path.parent.name.encode())
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    package = Package(CACHE / name / digest.hexdigest()[:32])
    with FileLock(CACHE / f"{name}.lock"):
        if not package.archive.exists():
            shutil.rmtree(CACHE / name, ignore_errors=True)
            package.folder.mkdir(parents=True)
            fill(package.folder)
            _zip(package)
    return package


def _own_code(name: str, source: Path, inside: str, mounted_at: str) -> Package:
    files = sorted(path for path in _files(source) if "__pycache__" not in path.parts)

    def fill(folder: Path) -> None:
        for path in files:
            target = folder / inside / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
            if target.suffix == ".sh":
                # A checkout on Windows has neither the mode nor the line ends that Linux needs.
                target.write_text(path.read_text(), newline="\n")
                target.chmod(0o755)
        _compile(folder, mounted_at)

    return _cached(name, files, fill)


def _add_libraries(name: str, folder: Path) -> None:
    print(f"Building the {name} layer", file=sys.stderr)
    platform = ("--python-version", PYTHON_VERSION, "--python-platform", _PLATFORM)
    options = ("--quiet", "--python", lambda_python(), "--only-binary", ":all:", *platform)
    excluded = folder.with_name("excluded.txt")
    excluded.write_text("\n".join(NEVER_IMPORTED))

    def pins(layers: list[str]) -> set[str]:
        wanted = "\n".join(each for layer in layers for each in LIBRARIES[layer].requirements)
        resolve = ("pip", "compile", "-", "-c", _LOCK, "--excludes", excluded, "--no-header", "--no-annotate")
        return set(uv(*resolve, *options[1:], stdin=wanted).split()) if layers else set()

    earlier = list(LIBRARIES)[: list(LIBRARIES).index(name)]
    site = folder / "python"
    own = sorted(pins([*earlier, name]) - pins(earlier))
    uv("pip", "install", "--no-deps", "--link-mode", "copy", "--target", site, *options, *own)
    patterns = (".lock", "bin", "**/*.pyi", *LIBRARIES[name].unused)
    for path in [path for pattern in patterns for path in site.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    if name == "base":
        _keep_only_our_services(site / "botocore" / "data")
    if name == "models":
        _add_embedder(folder / MODEL_FOLDER)
    _compile(folder, "/opt")


def _keep_only_our_services(data: Path) -> None:
    for path in list(data.iterdir()):
        if path.is_dir() and path.name not in AWS_SERVICES:
            shutil.rmtree(path)
    loader = Loader()
    ours = {
        loader.load_service_model(name, "service-2")["metadata"]["endpointPrefix"] for name in AWS_SERVICES
    }
    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: each for name, each in partition["services"].items() if name in ours}
    (data / "endpoints.json").write_text(json.dumps(endpoints))


def _add_embedder(folder: Path) -> None:
    source = minilm_files.fetch()
    for name in minilm_files.CHECKSUMS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


def _compile(folder: Path, mounted_at: str) -> None:
    """Lambda cannot save bytecode, and a zip file loses the times by which Python would trust ours."""
    where = ("-s", folder, "-p", mounted_at, folder)
    run(lambda_python(), "-Im", "compileall", "-q", "--invalidation-mode", "unchecked-hash", *where)


def _zip(package: Package) -> None:
    """Functions run as another user, so modes must not depend on the builder's umask."""
    draft = package.folder.with_suffix(".part")
    with zipfile.ZipFile(draft, "w") as archive:
        for path in sorted(_files(package.folder)):
            member = zipfile.ZipInfo(path.relative_to(package.folder).as_posix())
            member.external_attr = (0o100755 if path.stat().st_mode & 0o100 else 0o100644) << 16
            archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=1)
    draft.rename(package.archive)


def _files(folder: Path) -> Iterable[Path]:
    return (path for path in folder.rglob("*") if path.is_file())
