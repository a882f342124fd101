"""The `reverie` command, run as a user runs it."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx

REVERIE = Path(sys.executable).with_name("reverie")


def run(*arguments, command=REVERIE, **options):
    return subprocess.run([command, *map(str, arguments)], capture_output=True, text=True, **options)


def run_json(*arguments, **options):
    result = run(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@contextmanager
def serving(folder, *, command=REVERIE, **env):
    """Gives the process, what it printed, its URL and key, and an `http` client under /v1/memory/."""
    arguments = [command, "serve", "--port", "0", "--data", folder]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, text=True, cwd=folder.parent, env=os.environ | env
    ) as process:
        try:
            welcome = ""
            while '"query"' not in welcome:
                welcome += (line := process.stdout.readline())
                assert line, "the server stopped before it was ready"
            url, key = (re.search(rf"{label} +(\S+)", welcome)[1] for label in ("URL", "Key"))
            headers = {"Authorization": f"Bearer {key}"}
            with httpx.Client(
                base_url=f"{url}/v1/memory/", headers=headers, timeout=60, trust_env=False
            ) as http:
                yield SimpleNamespace(process=process, welcome=welcome, url=url, key=key, http=http)
        finally:
            process.kill()
