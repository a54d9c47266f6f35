"""Calls every operation of Assimilate's real OpenAPI file, in every mode, and has openapi-core judge what arrives.

Usage: conformance.py GREENFLAG SPEC
"""

import asyncio
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import yaml
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from openapi_core import Config, OpenAPI
from openapi_core.testing import MockRequest

Json = dict[str, Any]
METHODS = ("get", "put", "post", "delete", "patch")
COUNTS = {"readonly": 44, "safe": 100, "full": 131}
LARGEST_LISTING = 170_000
FULL_ONLY = {
    "do-application-render-start",
    "set-application-render-start-item",
    "new-application-render-queue-item-start",
    "do-application-render-delete-media-item",
    "do-application-render-lut",
    "set-system-properties",
    "set-projects-item",
    "do-application-shutdown",
    "do-application-restart",
}
TEXT_BY_LENGTH = {36: "123e4567-e89b-12d3-a456-426614174000", 11: "01:00:00:00", 4: "RGBA"}


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    body: Json | None


@dataclass
class Case:
    id: str
    arguments: Json
    expected: Request

    def first_mode(self) -> str:
        if self.expected.method == "get":
            return "readonly"
        return "full" if self.expected.method == "delete" or self.id in FULL_ONLY else "safe"

    def file_argument(self) -> str | None:
        name = "file" if self.id == "do-application-render-snapshot" else "delete_existing_media"
        return name if name in self.arguments else None


received: list[Request] = []


class StandIn(BaseHTTPRequestHandler):
    def record(self) -> None:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        assert not body or self.headers["Content-Type"] == "application/json"
        received.append(Request(self.command.lower(), url.path, dict(parse_qsl(url.query)), json.loads(body or "null")))
        self.send_response_only(200)
        self.end_headers()

    do_GET = do_PUT = do_POST = do_DELETE = do_PATCH = record


def load_spec(path: str) -> Json:
    """The file, with the three mistakes corrected that would make a validator refuse valid calls or the file."""
    spec: Json = yaml.safe_load(Path(path).read_bytes())
    schemas = spec["components"]["schemas"]
    spec["paths"]["/application/player/enterslot/{slot_idx}"]["parameters"][0]["schema"] = {"type": "integer"}
    schemas["construct_data"]["required"].remove("mode")
    colour = schemas["control_data"]["properties"]["value"]["oneOf"][3]
    colour.update({key: colour["properties"]["a"].pop(key) for key in ("required", "additionalProperties")})
    return spec


def example(spec: Json, schema: Json, inside: tuple[str, ...] = ()) -> Any:
    """A value with every property filled in. None where a schema would contain itself a second time."""
    if reference := schema.get("$ref"):
        target = spec["components"]["schemas"][reference.split("/")[-1]]
        return None if inside.count(reference) == 2 else example(spec, target, (*inside, reference))
    if "enum" in schema:
        return schema["enum"][-1]
    if "oneOf" in schema:
        return example(spec, schema["oneOf"][-1], inside)
    if schema["type"] == "object":
        values = {name: example(spec, part, inside) for name, part in schema["properties"].items()}
        return {name: value for name, value in values.items() if value is not None}
    if schema["type"] == "array":
        return [item for item in [example(spec, schema["items"], inside)] if item is not None]
    if schema["type"] == "string":
        return TEXT_BY_LENGTH.get(schema.get("minLength", 0), "Reel é & 2")
    return {"integer": schema.get("minimum", 7), "number": 1.5, "boolean": True}[schema["type"]]


def make_case(spec: Json, path: str, method: str) -> Case:
    item = spec["paths"][path]
    operation = item[method]
    content = operation.get("requestBody", {}).get("content")
    body = example(spec, content["application/json"]["schema"]) if content else None
    arguments, query = dict(body or {}), {}
    for place, parameter in enumerate(item.get("parameters", []) + operation.get("parameters", [])):
        name, value = parameter["name"], example(spec, parameter["schema"])
        # Each value differs from the others, so that a swap shows.
        value = place + 10 if isinstance(value, int) else f"{value[:-1]}{place + 1}"
        arguments[f"{name}__path" if name in (body or {}) else name] = value
        if parameter["in"] == "path":
            path = path.replace(f"{{{name}}}", quote(str(value), safe=""))
        else:
            query[name] = str(value)
    return Case(operation["operationId"], arguments, Request(method, f"/APIV2{path}", query, body))


def check_flat(schema: Json) -> None:
    assert isinstance(schema["type"], str) and not {"$ref", "oneOf", "anyOf", "allOf"} & schema.keys(), schema
    for part in [schema["items"]] if schema["type"] == "array" else schema.get("properties", {}).values():
        check_flat(part)


async def check_mode(client: Client[Any], mode: str, cases: list[Case]) -> list[Request]:
    """Returns the requests that the mode let through."""
    tools = await client.list_tools()
    size = len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]))
    assert len(tools) == COUNTS[mode] and size < LARGEST_LISTING, (len(tools), size)
    for tool in tools:
        check_flat(tool.input_schema)
    passed = []
    for case in cases:
        name, arguments, expected = case.id.replace("-", "_"), case.arguments, case.expected
        is_allowed = list(COUNTS).index(case.first_mode()) <= list(COUNTS).index(mode)
        assert is_allowed == any(tool.name == name for tool in tools), name
        if is_allowed and mode == "safe" and (risky := case.file_argument()):
            assert (await client.call_tool_mcp(name, arguments)).is_error and not received, name
            arguments = {key: value for key, value in arguments.items() if key != risky}
            body = {key: value for key, value in (expected.body or {}).items() if key != risky}
            expected = Request(expected.method, expected.path, expected.query, body)
        result = await client.call_tool_mcp(name, arguments)
        assert result.is_error != is_allowed, (name, result)
        assert received == [expected] * is_allowed, (name, received, expected)
        passed += received
        received.clear()
    print(f"{mode}: {len(passed)} of {len(cases)} operations sent, tool list {size:,} bytes")
    return passed


@contextmanager
def over_http(command: list[str], env: dict[str, str]) -> Iterator[str]:
    with subprocess.Popen([*command, "--transport", "http", "--port", "0"], env=env, stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr
            yield server.stderr.readline().split()[-1].decode()
        finally:
            server.terminate()


async def main(greenflag: str, spec_path: str) -> None:
    spec = load_spec(spec_path)
    cases = [
        make_case(spec, path, method) for path, item in spec["paths"].items() for method in METHODS if method in item
    ]
    stand_in = HTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=stand_in.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{stand_in.server_port}"
    os.environ["NO_PROXY"] = "127.0.0.1"
    env = {"ASSIM_SPEC": spec_path, "ASSIM_BASE": f"{origin}/APIV2"}

    for mode in COUNTS:
        async with Client(StdioTransport(greenflag, ["assimilate", "--mode", mode], env, keep_alive=False)) as client:
            sent = await check_mode(client, mode, cases)
    with over_http([greenflag, "assimilate", "--mode", "full"], env) as url:
        async with Client(url) as remote:
            assert await check_mode(remote, "full", cases) == sent

    spec["servers"] = [{"url": env["ASSIM_BASE"]}]
    validator = OpenAPI.from_dict(spec, config=Config(spec_validator_cls=None))
    for request in sent:
        body = None if request.body is None else json.dumps(request.body).encode()
        validator.validate_request(MockRequest(origin, request.method, request.path, args=request.query, data=body))
    print(f"openapi-core accepts all {len(sent)} requests")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
