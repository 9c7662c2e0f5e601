"""The OpenAPI description, from the signatures of the endpoints."""

import inspect
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

import vizir
from vizir_gateway.http.endpoints import Endpoint
from vizir_gateway.http.replies import ErrorReply

_JSON = "application/json"


def describe(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    kinds = [ErrorReply, *(kind for endpoint in endpoints for kind in _json_types(endpoint))]
    found, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(kinds, found, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        operation = _operation(endpoint, schemas, components)
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation
    document = {
        "openapi": "3.1.0",
        "info": {"title": "VizIR", "version": vizir.__version__},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{}, {"token": []}],
    }
    # JSON Schema's patterns are JavaScript's, which spells these anchors otherwise.
    text = json.dumps(msgspec.to_builtins(document)).replace(r"\\A", "^").replace(r"\\Z", "$")
    return dict(json.loads(text))


def _json_types(endpoint: Endpoint) -> list[Any]:
    others = {"gateway", "headers", *(() if endpoint.media_type == _JSON else ["return"])}
    return [kind for name, kind in endpoint.types.items() if name not in others and kind not in (bytes, Path)]


def _operation(endpoint: Endpoint, schemas: dict[Any, Any], components: dict[str, Any]) -> dict[str, Any]:
    types = endpoint.types
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": schemas[types[name]]}
        for name in re.findall(r"{(\w+)}", endpoint.path)
    ]
    if "query" in types:
        fields = components[types["query"].__name__]["properties"]
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
    answer = {"schema": schemas[types["return"]]} if endpoint.media_type == _JSON else {}
    operation: dict[str, Any] = {
        "operationId": endpoint.function.__name__.rstrip("_"),
        "summary": inspect.getdoc(endpoint.function),
        "parameters": parameters,
        "responses": {
            "200": {"description": "The answer.", "content": {endpoint.media_type: answer}},
            "default": {"description": "An error.", "content": {_JSON: {"schema": schemas[ErrorReply]}}},
        },
    }
    if body := types.get("body"):
        content = {_JSON: {"schema": schemas[body]}} if body in schemas else {"application/octet-stream": {}}
        operation["requestBody"] = {"required": True, "content": content}
    return operation
