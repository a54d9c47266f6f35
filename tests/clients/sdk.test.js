// Drives the binary named by GREENFLAG with the official TypeScript SDK.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const command = process.env.GREENFLAG;
const args = ["--toolsets", "all"];
const token = "0123456789abcdef";
const folder = mkdtempSync(join(tmpdir(), "greenflag-"));
const env = { ...process.env, SCRATCH_MCP_DATA_DIR: folder, GREENFLAG_SITE_ORIGIN: "none", GREENFLAG_HTTP_TOKEN: token };
after(() => rmSync(folder, { recursive: true, maxRetries: 3 }));

async function connect(t, transport, mode) {
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(transport);
  t.after(() => client.close());
  return client;
}

async function call(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, result.content[0].text);
  return result.content;
}

async function makeAndPlay(client) {
  assert.match(client.getInstructions(), /sb3_new_project/);
  assert.ok((await client.listTools()).tools.length >= 117);
  const [guide] = (await client.listResources()).resources;
  assert.match((await client.readResource({ uri: guide.uri })).contents[0].text, /when .*flag clicked/);

  await call(client, "sb3_new_project", { sprite: "Cat" });
  const text = "when flag clicked\nset x to (0)\nrepeat (5)\nchange x by (7)\nend";
  await call(client, "sb3_write_scripts", { target: "Cat", text });
  await call(client, "sb3_vm_green_flag");
  const [state, picture] = await call(client, "sb3_vm_run", { frames: 10, screenshot: true });
  assert.equal(JSON.parse(state.text).targets[1].x, 35);
  assert.equal(atob(picture.data).slice(1, 4), "PNG");

  const questions = [];
  client.setRequestHandler("elicitation/create", (request) => {
    questions.push(request.params.message);
    return { action: "decline" };
  });
  const refused = await client.callTool({ name: "spy_install_package", arguments: { name: "six", confirm: true } });
  assert.ok(refused.isError);
  assert.match(questions.join(), /^Install the Python package six[^,]*$/);
  await call(client, "sb3_save_project", { path: join(folder, "game.sb3"), overwrite: true });
}

for (const mode of ["legacy", "auto"]) {
  test(`stdio, ${mode} negotiation`, async (t) => {
    const client = await connect(t, new StdioClientTransport({ command, args, env }), mode);
    assert.equal(client.getNegotiatedProtocolVersion(), mode === "auto" ? "2026-07-28" : "2025-11-25");
    await makeAndPlay(client);
  });

  test(`HTTP, ${mode} negotiation`, async (t) => {
    const server = spawn(command, [...args, "--transport", "http", "--port", "0"], { env });
    t.after(() => server.kill("SIGKILL"));
    const [line] = await once(createInterface(server.stderr), "line");
    const url = new URL(line.split(" ").at(-1));
    const requestInit = { headers: { Authorization: `Bearer ${token}` } };
    await assert.rejects(connect(t, new StreamableHTTPClientTransport(url), mode));
    await makeAndPlay(await connect(t, new StreamableHTTPClientTransport(url, { requestInit }), mode));
    const other = await connect(t, new StreamableHTTPClientTransport(url, { requestInit }), mode);
    assert.match((await other.callTool({ name: "sb3_project_info" })).content[0].text, /No project is open/);
  });
}
