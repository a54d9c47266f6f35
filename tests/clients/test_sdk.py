"""Drives the binary named by GREENFLAG with the official Python SDK."""

import base64
import json
import os
import subprocess
import tempfile
import unittest

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

COMMAND = os.environ["GREENFLAG"]
ARGS = ["--toolsets", "all"]
SCRIPT = "when flag clicked\nset x to (0)\nrepeat (5)\nchange x by (7)\nend"


class Sdk(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        self.env = {"PATH": os.environ["PATH"], "SCRATCH_MCP_DATA_DIR": self.folder, "GREENFLAG_SITE_ORIGIN": "none"}

    async def make_and_play(self, server, mode):
        questions = []

        async def decline(_, params):
            questions.append(params.message)
            return ElicitResult(action="decline")

        async with Client(server, mode=mode, elicitation_callback=decline) as client:

            async def call(name, /, **arguments):
                result = await client.call_tool(name, arguments)
                self.assertFalse(result.is_error, result.content)
                return result.content

            self.assertIn("sb3_new_project", client.instructions)
            self.assertGreaterEqual(len((await client.list_tools()).tools), 117)
            [guide] = (await client.list_resources()).resources
            self.assertIn("flag clicked", (await client.read_resource(guide.uri)).contents[0].text)

            await call("sb3_new_project", sprite="Cat")
            await call("sb3_write_scripts", target="Cat", text=SCRIPT)
            await call("sb3_vm_green_flag")
            state, picture = await call("sb3_vm_run", frames=10, screenshot=True)
            self.assertEqual(json.loads(state.text)["targets"][1]["x"], 35)
            self.assertEqual(base64.b64decode(picture.data)[1:4], b"PNG")

            refused = await client.call_tool("spy_install_package", {"name": "six", "confirm": True})
            self.assertTrue(refused.is_error)
            self.assertEqual(["six" in question for question in questions], [True])

            if isinstance(server, str):
                async with Client(server, mode=mode) as other:
                    self.assertIn("No project is open", (await other.call_tool("sb3_project_info")).content[0].text)
            await call("sb3_save_project", path=f"{self.folder}/{mode}.sb3")
            return client.protocol_version

    async def test_stdio(self):
        server = StdioServerParameters(command=COMMAND, args=ARGS, env=self.env)
        self.assertEqual(await self.make_and_play(server, "legacy"), "2025-11-25")
        self.assertEqual(await self.make_and_play(server, "auto"), "2026-07-28")

    def start_http(self):
        command = [COMMAND, *ARGS, "--transport", "http", "--port", "0"]
        server = self.enterContext(subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        return server.stderr.readline().split()[-1]

    async def test_http(self):
        url = self.start_http()
        for mode in ("legacy", "auto"):
            self.assertEqual(await self.make_and_play(url, mode), "2025-11-25")


if __name__ == "__main__":
    unittest.main()
