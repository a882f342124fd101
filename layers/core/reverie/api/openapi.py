"""The OpenAPI document, made from the route table. `python -m reverie.api.openapi FILE` writes it."""

import inspect
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.alias_generators import to_pascal
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from reverie.api.openapi_prose import ERROR_SCHEMA, INTRODUCTION, SECURITY_SCHEMES, TITLES, VERSION
from reverie.api.routing import Reply, Route
from reverie.api.table import FUNCTIONS, routes_of

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_ROUTES_PACKAGE = "reverie.api.routes."
_PAGES_FUNCTION = "console"
_CREDENTIALS = {"key": "project key", "user": "user token", "smith": "smith token"}


def document(server_url: str = "http://127.0.0.1:8787") -> Json:
    info = {
        "title": "Reverie",
        "version": VERSION,
        "description": INTRODUCTION,
        "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
    }
    return {"openapi": "3.1.0", "info": info, "servers": [{"url": server_url}], **_described_routes()}


def documented_routes() -> list[Route]:
    """All but the pages, subject by subject, in the order that the table and each module give them."""
    functions = [name for name in FUNCTIONS if name != _PAGES_FUNCTION]
    subjects = [subject for name in functions for subject in FUNCTIONS[name]]
    return sorted(
        routes_of(*functions),
        key=lambda route: (subjects.index(_subject(route)), route.handler.__code__.co_firstlineno),
    )


@cache
def _described_routes() -> Json:
    routes = documented_routes()
    schemas = _Schemas(routes)
    paths: dict[str, Json] = {}
    uses_of_handler: Counter[str] = Counter()
    for route in routes:
        name = f"{_subject(route).replace('.', '_')}_{route.handler.__name__}"
        uses_of_handler[name] += 1
        operation_id = name if uses_of_handler[name] == 1 else f"{name}_{uses_of_handler[name]}"
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, operation_id, schemas)
    tags: dict[str, str] = {}
    for route in routes:
        tags.setdefault(_tag(route), _paragraphs(sys.modules[route.handler.__module__])[0])
    failure = {
        "description": "The request failed. `error.code` says why.",
        "content": {"application/json": {"schema": {"$ref": _SCHEMAS + "Error"}}},
    }
    return {
        "security": [{name: []} for name in SECURITY_SCHEMES],
        "tags": [{"name": name, "description": description} for name, description in tags.items()],
        "paths": paths,
        "components": {
            "securitySchemes": SECURITY_SCHEMES,
            "responses": {"Error": failure},
            "schemas": dict(sorted({**schemas.reached_from(paths), "Error": ERROR_SCHEMA}.items())),
        },
    }


def _operation(route: Route, operation_id: str, schemas: "_Schemas") -> Json:
    first, *rest = _paragraphs(route.handler)
    summary, _, more = first.partition(". ")
    operation: Json = {
        "operationId": operation_id,
        "tags": [_tag(route)],
        "summary": summary.removesuffix("."),
        "description": "\n\n".join(filter(None, [more, *rest, _who_may_call(route)])),
    }
    if "public" in route.access:
        operation["security"] = []
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    if route.request_model and route.reads_query:
        parameters += _query_parameters(schemas.resolved(route.request_model, "validation"))
    elif route.request_model:
        content = {"application/json": {"schema": schemas.of(route.request_model, "validation")}}
        operation["requestBody"] = {"required": True, "content": content}
    if parameters:
        operation["parameters"] = parameters
    failure = {"$ref": "#/components/responses/Error"}
    return {**operation, "responses": {**_successes(route, schemas), "4XX": failure, "5XX": failure}}


def _query_parameters(model: Json) -> Iterator[Json]:
    for name, field in model["properties"].items():
        # A query cannot say null.
        schema = {key: value for key, value in field.items() if value is not None and key != "description"}
        if choices := [choice for choice in schema.pop("anyOf", []) if choice != {"type": "null"}]:
            schema |= choices[0] if len(choices) == 1 else {"anyOf": choices}
        description = {"description": field["description"]} if "description" in field else {}
        required = name in model.get("required", [])
        yield {"name": name, "in": "query", "required": required, **description, "schema": schema}


def _successes(route: Route, schemas: "_Schemas") -> Json:
    responses: Json = {}
    for reply in _replies(route):
        response = responses.setdefault(str(reply.status), {"description": HTTPStatus(reply.status).phrase})
        if reply.status != HTTPStatus.NO_CONTENT:
            body = {"schema": schemas.of(reply.model, "serialization")} if reply.model else {}
            response.setdefault("content", {})[reply.media_type] = body
    return responses


def _replies(route: Route) -> list[Reply]:
    is_told_elsewhere = route.reply_model is None and route.other_replies
    return [*([] if is_told_elsewhere else [Reply(route.status, route.reply_model)]), *route.other_replies]


def _who_may_call(route: Route) -> str:
    if "public" in route.access:
        return "Needs no credential."
    names = [name for kind, name in _CREDENTIALS.items() if kind == "key" or kind in route.access]
    permission = f" with `{route.permission}`" if route.permission and "smith" in route.access else ""
    return f"Credential: {' or '.join(names)}{permission}."


def _subject(route: Route) -> str:
    return route.handler.__module__.removeprefix(_ROUTES_PACKAGE)


def _tag(route: Route) -> str:
    subject = _subject(route)
    return TITLES.get(subject) or re.sub("[._]", " ", subject).capitalize()


def _paragraphs(documented: object) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in (inspect.getdoc(documented) or "").split("\n\n")]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def normalize_name(self, name: str) -> str:
        """Two models of one name are told apart by their modules' last names, not by their whole paths."""
        *modules, model = name.split(".")
        return super().normalize_name(to_pascal(modules[-1]) + model if modules else model)


class _Schemas:
    """The JSON Schemas of the routes' models, made together so that they share definitions."""

    def __init__(self, routes: Sequence[Route]) -> None:
        wanted: list[tuple[Any, JsonSchemaMode]] = [
            *((route.request_model, "validation") for route in routes if route.request_model),
            *((reply.model, "serialization") for route in routes for reply in _replies(route) if reply.model),
        ]
        self._schemas, shared = TypeAdapter.json_schemas(
            [(model, mode, TypeAdapter(model)) for model, mode in dict.fromkeys(wanted)],
            ref_template=_SCHEMAS + "{model}",
            schema_generator=_Generator,
        )
        self._definitions: Json = shared["$defs"]

    def of(self, model: Any, mode: JsonSchemaMode) -> Json:
        return self._schemas[model, mode]

    def resolved(self, model: Any, mode: JsonSchemaMode) -> Json:
        definition: Json = self._definitions[self.of(model, mode)["$ref"].removeprefix(_SCHEMAS)]
        return definition

    def reached_from(self, start: Json) -> Json:
        """Leaves out the models that only gave query parameters."""
        reached: Json = {}
        frontier = start
        while frontier:
            names = set(re.findall(f'"{_SCHEMAS}([^"]+)"', json.dumps(frontier))) - reached.keys()
            frontier = {name: self._definitions[name] for name in names}
            reached |= frontier
        return reached


def as_text() -> str:
    return json.dumps(document(), indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(as_text(), encoding="utf-8")
