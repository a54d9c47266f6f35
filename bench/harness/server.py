"""Just enough of an MCP client to time greenflag's tools."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any, Self

from .processes import Failed


class Server:
    def __init__(self, greenflag: Path) -> None:
        command = [str(greenflag), "--toolsets", "sb3"]
        self.child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.last_id = 0
        self.seconds = 0.0
        """How long the last request took, from writing it to having read its reply."""
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()  # A polite exit would leave a recovery file for unsaved edits.
        self.child.communicate()

    def send(self, message: dict[str, Any]) -> float:
        """Returns the time at which it was sent."""
        assert self.child.stdin
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        start = time.perf_counter()
        self.child.stdin.write(line)
        self.child.stdin.flush()
        return start

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.child.stdout
        self.last_id += 1
        start = self.send({"id": self.last_id, "method": method, "params": params})
        while line := self.child.stdout.readline():
            self.seconds = time.perf_counter() - start
            reply = json.loads(line)
            if reply.get("id") == self.last_id:
                if "error" in reply:
                    raise Failed(reply["error"]["message"])
                return reply["result"]
        raise Failed("the server exited")

    def call(self, tool: str, /, **arguments: object) -> str:
        """Returns the reply's text."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(part.get("text", "") for part in result["content"])
        if result.get("isError"):
            raise Failed(f"{tool}: {text[:200]}")
        return text

    def resident_mib(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.child.pid)])) / 2**10
