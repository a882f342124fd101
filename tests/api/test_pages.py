import re
from pathlib import Path

import pytest

import reverie

CONSOLE = Path(reverie.__file__).parent / "console"


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/console", "text/html"),
        ("/docs", "text/html"),
        ("/console/lib/main.js", "text/javascript"),
        ("/console/styles/base.css", "text/css"),
        ("/console/styles/logo.svg", "image/svg+xml"),
    ],
)
def test_pages_are_public_and_carry_a_strict_policy(host, path, media_type):
    reply = host.http.get(path)
    assert (reply.status_code, reply.headers["content-type"]) == (200, f"{media_type}; charset=utf-8")
    assert reply.headers["x-content-type-options"] == "nosniff"
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "trusted-types 'none'" in policy
    assert not re.search(r"unsafe|\*|https?:|data:", policy)


def test_an_unchanged_file_is_not_sent_again(host):
    tag = host.http.get("/console/lib/dom.js").headers["etag"]
    again = host.http.get("/console/lib/dom.js", headers={"If-None-Match": f"W/{tag}"})
    assert (again.status_code, again.content) == (304, b"")
    assert host.http.get("/console/lib/api.js", headers={"If-None-Match": tag}).status_code == 200


@pytest.mark.parametrize(
    "name", ["lib/none.js", "lib/replies.d.ts", "%2e%2e/engine.py", "lib/..%2f..%2fengine.py"]
)
def test_only_the_consoles_own_files_are_served(host, name):
    assert host.http.get(f"/console/{name}").status_code == 404


def test_no_file_names_another_host_or_a_path_from_the_root():
    files = [path for path in CONSOLE.rglob("*") if path.suffix in (".html", ".js", ".css")]
    outside = re.compile(r"""https?://(?!www\.w3\.org/2000/svg)|["`]/(?:v1|console|docs|openapi)""")
    assert len(files) > 10
    assert [path.name for path in files if outside.search(path.read_text(encoding="utf-8"))] == []
