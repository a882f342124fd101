"""A real OpenSearch with the k-NN plugin, installed once and shared by every process that asks for it.

Run this file with a port number to keep a server going, and name it in `REVERIE_TEST_OPENSEARCH_URL`.
"""

import fcntl
import functools
import hashlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx

VERSION = "3.5.0"
_PLUGIN = f"org.opensearch.plugin:opensearch-knn:{VERSION}.0:zip"
_PLUGIN_SHA256 = "99fdf3ac9ef95974e276298b83a58532bf21ba13bd5fd96a4b59465b7e613309"
_TOOLS = {"micromamba": "micromamba, to install OpenSearch", "mvn": "Maven (mvn), to fetch its k-NN plugin"}
_START_SECONDS = 240

# OpenSearch does not run as root, so root runs it as `nobody`, who cannot read root's home folder.
_IS_ROOT = os.geteuid() == 0
_CACHES = "/var/cache" if _IS_ROOT else os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
_CACHE = Path(_CACHES, "reverie", f"opensearch-{VERSION}")
_PREFIX = _CACHE / "env"
_HOME = _PREFIX / "libexec" / "opensearch"
_JAVA = {"JAVA_HOME": str(_PREFIX / "lib" / "jvm"), "OPENSEARCH_JAVA_HOME": str(_PREFIX / "lib" / "jvm")}
_LOG = _CACHE / "server.log"


class MissingPrerequisite(Exception):
    pass


def require_opensearch():
    """For fixtures: the server's URL. Where it cannot be had, skips the test, or fails it in CI."""
    import pytest

    try:
        return opensearch_url()
    except MissingPrerequisite as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


@functools.cache
def opensearch_url():
    """The server lives until the last process that called this has ended, however it ends."""
    if url := os.environ.get("REVERIE_TEST_OPENSEARCH_URL"):
        return url
    _install()
    _lock("users", fcntl.LOCK_SH)
    with _locked("start"):
        try:
            running = _lock("running", fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return (_CACHE / "url").read_text()
        port = _free_port()
        url = f"http://127.0.0.1:{port}"
        (_CACHE / "url").write_text(url)
        with _LOG.open("w") as log:
            supervisor = subprocess.Popen(
                [sys.executable, "-I", __file__, str(port), str(running)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[running],
                start_new_session=True,
            )
        os.close(running)
        _wait_until_ready(url, supervisor)
        return url


def _install():
    with _locked("install"):
        if (_CACHE / "installed").exists():
            return
        if missing := [need for tool, need in _TOOLS.items() if not shutil.which(tool)]:
            raise MissingPrerequisite(
                f"The OpenSearch tests need {' and '.join(missing)}. "
                "Or set REVERIE_TEST_OPENSEARCH_URL to a running server that has the k-NN plugin."
            )
        shutil.rmtree(_PREFIX, ignore_errors=True)
        _run("micromamba", "create", "-q", "-y", "-p", _PREFIX, "-c", "conda-forge", f"opensearch={VERSION}")
        _run("mvn", "-B", "-q", "dependency:copy", f"-Dartifact={_PLUGIN}", f"-DoutputDirectory={_CACHE}")
        archive = _CACHE / f"opensearch-knn-{VERSION}.0.zip"
        if hashlib.sha256(archive.read_bytes()).hexdigest() != _PLUGIN_SHA256:
            archive.unlink()
            raise MissingPrerequisite("The k-NN plugin that Maven fetched has the wrong checksum.")
        with zipfile.ZipFile(archive) as plugin:
            plugin.extractall(_HOME / "plugins" / "opensearch-knn")
        (_CACHE / "installed").touch()


def _run(*command):
    # Maven runs on the Java that came with OpenSearch only if the machine has none.
    environment = os.environ if shutil.which("java") else os.environ | _JAVA
    result = subprocess.run(command, cwd=_CACHE, env=environment, capture_output=True, text=True)
    if result.returncode:
        output = (result.stdout + result.stderr)[-1500:]
        raise MissingPrerequisite(f"{command[0]} could not fetch OpenSearch {VERSION}:\n{output}")


def _lock(name, kind):
    """Held until the descriptor that it returns is closed."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(_CACHE / f"{name}.lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(descriptor, kind)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def _locked(name):
    descriptor = _lock(name, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(descriptor)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until_ready(url, supervisor):
    deadline = time.monotonic() + _START_SECONDS
    while supervisor.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(f"{url}/_cluster/health?wait_for_status=green", trust_env=False).raise_for_status()
            return
        except httpx.HTTPError:
            time.sleep(0.5)
    supervisor.terminate()
    raise RuntimeError(f"OpenSearch did not start:\n{_LOG.read_text()[-3000:]}")


def _is_used():
    try:
        # Kept once had, so that a newcomer waits for this server to go, and then starts its own.
        _lock("users", fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _configure(folder):
    """Makes `folder` the only place where the server writes, and returns whom to run it as."""
    options = shutil.copytree(_HOME / "config", folder / "config") / "jvm.options"
    options.write_text("".join(line for line in options.read_text().splitlines(True) if "-Xlog" not in line))
    if not _IS_ROOT:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _serve(port, is_wanted):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory(prefix="reverie-opensearch-") as folder:
        settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": 0,
            "discovery.type": "single-node",
            "path.data": f"{folder}/data",
            "path.logs": f"{folder}/logs",
            # By default a nearly full disk, however large, turns every index read-only.
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:-AlwaysPreTouch -XX:-HeapDumpOnOutOfMemoryError",
            "OPENSEARCH_PATH_CONF": f"{folder}/config",
            "OPENSEARCH_TMPDIR": folder,
        }
        server = subprocess.Popen(
            [_HOME / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())],
            env=os.environ | _JAVA | environment,
            cwd=folder,
            **_configure(Path(folder)),
        )
        try:
            while server.poll() is None and is_wanted():
                time.sleep(0.5)
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    match sys.argv[1:]:
        case [port, running_lock]:
            _serve(port, _is_used)
            os.close(int(running_lock))
        case [port]:
            _install()
            _serve(port, lambda: True)
        case _:
            sys.exit("Give the port to listen on.")
