"""Holds a reply to openapi.json. Unlike a client, it accepts no field that the file lacks."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCUMENT = json.loads((ROOT / "docs/proofhouse/openapi.json").read_text())
OPERATIONS = {
    (method.upper(), pattern): operation
    for pattern, item in DOCUMENT["paths"].items()
    for method, operation in item.items()
}
_TYPES = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def resolve(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return DOCUMENT["components"][kind][name]


def _has_fields(value, schema):
    fields = schema["properties"]
    if "required" in schema and set(value) != set(schema["required"]):
        return False
    return all(conforms(value[name], field) for name, field in fields.items())


def conforms(value, schema):
    schema = resolve(schema)
    types = schema.get("type", list(_TYPES))
    checks = {
        "enum": lambda choices: value in choices,
        "pattern": lambda pattern: re.search(pattern, value),
        "minimum": lambda least: value >= least,
        "items": lambda items: all(conforms(item, items) for item in value),
        "anyOf": lambda choices: any(conforms(value, choice) for choice in choices),
        "allOf": lambda parts: all(conforms(value, part) for part in parts),
        "properties": lambda _: _has_fields(value, schema),
    }
    names = [types] if isinstance(types, str) else types
    return any(type(value) in _TYPES[name] for name in names) and all(
        check(schema[keyword]) for keyword, check in checks.items() if keyword in schema
    )


def find_operation(method, target):
    path = target.split("?")[0]
    for listed, pattern in OPERATIONS:
        if listed == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path):
            return method, pattern
    return None


def check(method, target, reply):
    """Gives the operation and the status, as the file names them."""
    operation = find_operation("GET" if method == "HEAD" else method, target)
    if not operation or reply.code == "no_such_route":
        assert reply.status in (401, 403, 404, 405), (method, target, reply)
        return None
    responses = OPERATIONS[operation]["responses"]
    status = str(reply.status) if str(reply.status) in responses else "default"
    response = resolve(responses[status])
    assert status != "default" or reply.status in (413, 500), (method, target, reply)
    for name in response.get("headers", ()):
        assert name in reply.headers, (name, reply)
    schema = response["content"][reply.headers.get_content_type()]["schema"]
    if method != "HEAD":
        assert conforms(reply.text if reply.json is None else reply.json, schema), reply
    return operation, status
