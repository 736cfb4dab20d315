"""The OpenAPI document as a plain page, which needs no script and nothing from elsewhere."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

Node = dict[str, Any]

STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
details { border-top: 1px solid #8885; padding: .5rem 0 }
summary { cursor: pointer } summary b { display: inline-block; width: 4.5rem }
table { border-collapse: collapse; width: 100%; margin: .5rem 0 }
td { border-top: 1px solid #8883; padding: .25rem .75rem .25rem 0; vertical-align: top }
:target { background: #fc04 }
"""


def reference_page(document: Node) -> str:
    info = document["info"]
    routes = (
        _operation(method, path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    )
    shapes = (_shape(*each) for each in document["components"]["schemas"].items())
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        '<link rel="stylesheet" href="/docs.css">'
        f"<title>{info['title']} API</title><h1>{info['title']} API {info['version']}</h1>"
        f"<p>{_prose(info)} Send <code>Authorization: Bearer TOKEN</code>. A refusal is a "
        '<a href="#Refusal">Refusal</a>. For tools, there is '
        '<a href="/openapi.json">openapi.json</a>.'
        f"<h2>Routes</h2>{''.join(routes)}<h2>Shapes</h2>{''.join(shapes)}</html>"
    )


def _operation(method: str, path: str, operation: Node) -> str:
    return (
        f"<details><summary><b>{method.upper()}</b> <code>{escape(path)}</code> "
        f"{escape(operation['summary'])}</summary><p>{_prose(operation)}"
        f"<table>{''.join(_parts(operation))}</table></details>"
    )


def _parts(operation: Node) -> Iterator[str]:
    for each in operation.get("parameters", ()):
        where = f"{each['in']}, required" if each["required"] else each["in"]
        yield _row(f"<code>{each['name']}</code> ({where})", _type(each["schema"]), _prose(each))
    answers = {s: answer for s, answer in operation["responses"].items() if s.startswith("2")}
    for name, part in ({"Body": operation.get("requestBody", {})} | answers).items():
        for media, content in part.get("content", {}).items():
            yield _row(name, _type(content.get("schema", {})), media)


def _shape(name: str, schema: Node) -> str:
    rows = (
        _row(f"<code>{escape(key)}</code>", _type(each), _prose(each))
        for key, each in schema.get("properties", {}).items()
    )
    about = _prose(schema) + (_type(schema) if "enum" in schema else "")
    return f'<h3 id="{escape(name)}">{escape(name)}</h3><p>{about}<table>{"".join(rows)}</table>'


def _type(schema: Node) -> str:
    if "$ref" in schema:
        name = escape(schema["$ref"].rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return escape(" | ".join(map(json.dumps, schema["enum"])))
    return f"list of {_type(schema['items'])}" if "items" in schema else schema.get("type", "any")


def _prose(node: Node) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(node.get("description", "")))


def _row(*cells: str) -> str:
    return "<tr>" + "".join(f"<td>{cell}" for cell in cells)
