"""Times greenflag and FastMCP's `from_openapi` from spawning the server to its answer to `tools/list`.

Usage: startup.py GREENFLAG SPEC
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import time

ROUNDS = 5
# No call is made, so nothing connects to the spec's server.
FASTMCP = """
import os, yaml
from fastmcp import FastMCP
spec = yaml.load(open(os.environ["ASSIM_SPEC"]), yaml.CSafeLoader)
FastMCP.from_openapi(spec).run(show_banner=False)
"""
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "timer", "version": "1"}}
MESSAGES: list[dict[str, object]] = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds and the bytes of the tool list."""
    started, cpu = time.perf_counter(), cpu_seconds()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdin and server.stdout
        for message in MESSAGES:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                reply = server.stdout.readline()
        wall = time.perf_counter() - started
        server.kill()
    assert len(json.loads(reply)["result"]["tools"]) == 131
    return wall, cpu_seconds() - cpu, len(reply)


def main(greenflag: str, spec: str) -> None:
    os.environ.update(ASSIM_SPEC=spec, FASTMCP_CHECK_FOR_UPDATES="off")
    servers = {"greenflag": [greenflag, "assimilate", "--mode", "full"], "FastMCP": [sys.executable, "-c", FASTMCP]}
    rounds = [{name: measure(command) for name, command in servers.items()} for _ in range(ROUNDS)]
    for name in servers:
        wall, cpu, size = (statistics.median(each[name][column] for each in rounds) for column in range(3))
        print(f"{name}: {wall * 1000:.0f} ms, {cpu * 1000:.0f} ms of CPU, tool list {size:,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
