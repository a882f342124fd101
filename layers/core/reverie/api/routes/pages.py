"""The console and the API reference. They are static and public: all data comes through the API."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from pydantic_core import to_json

import reverie
from reverie.api.routing import Call, Response, Router
from reverie.errors import NotFound

route = Router("public")

_FOLDER = Path(reverie.__file__).parent / "console"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# With no Trusted Types policy allowed, the browser refuses to parse any string as markup or script.
_POLICY = (
    "default-src 'none'; script-src 'self'{hashes}; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


@route("GET", "/console")
def console(call: Call) -> Response:
    return _serve(call, "console.html")


@route("GET", "/docs")
def reference(call: Call) -> Response:
    return _serve(call, "reference.html")


@route("GET", "/console/{folder}/{file}")
def asset(call: Call) -> Response:
    return _serve(call, f"{call.param('folder')}/{call.param('file')}")


@route("GET", "/openapi.json")
def openapi_document(call: Call) -> Response:
    # It imports every route, which the pages should not wait for.
    from reverie.api.openapi import document

    return Response(body=to_json(document(call.request.base_url)))


def _serve(call: Call, name: str) -> Response:
    if name not in _names():
        raise NotFound("The console has no such file.")
    body, headers = _load(name)
    if headers["ETag"] in call.request.headers.get("if-none-match", ""):
        return Response(304, headers=dict(headers))
    return Response(200, body, dict(headers))


@cache
def _names() -> frozenset[str]:
    files = (path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES)
    return frozenset(path.relative_to(_FOLDER).as_posix() for path in files)


@cache
def _load(name: str) -> tuple[bytes, dict[str, str]]:
    path = _FOLDER / name
    body = path.read_bytes()
    inline_scripts = re.findall(rb"<script>(.*?)</script>", body, re.DOTALL) if path.suffix == ".html" else []
    return body, {
        "Content-Type": f"{_MEDIA_TYPES[path.suffix]}; charset=utf-8",
        "Content-Security-Policy": _POLICY.format(
            hashes="".join(f" 'sha256-{_digest(script)}'" for script in inline_scripts)
        ),
        "Cache-Control": "no-cache",
        "ETag": f'"{_digest(body)}"',
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }


def _digest(content: bytes) -> str:
    return base64.b64encode(hashlib.sha256(content).digest()).decode()
