// Drives the userscript in Chromium through a real greenflag, whose path is in $GREENFLAG.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

async function servePage(request, response) {
  const { pathname } = new URL(request.url, "http://127.0.0.1");
  const [, library, rest] = pathname.match(/^\/(scratch-[\w-]+)\/(.+)$/) ?? [];
  const own = { "/": "editor.html", "/userscript.js": "../userscript.js" }[pathname];
  const file = own ?? `../node_modules/@scratch/${library}/dist/web/${rest}`;
  response.end(await readFile(new URL(file, import.meta.url)).catch(() => void (response.statusCode = 404)));
}

/** Starts greenflag, and gives a function that calls one of its tools. */
async function startGreenflag(t, env) {
  const folder = await mkdtemp(join(tmpdir(), "greenflag-"));
  const child = spawn(process.env.GREENFLAG, ["--toolsets", "all"], {
    cwd: folder,
    env: { ...process.env, ...env, SCRATCH_MCP_DATA_DIR: folder },
    stdio: ["pipe", "pipe", "inherit"],
  });
  t.after(async () => {
    child.stdin.end();
    await once(child, "exit");
    await rm(folder, { recursive: true });
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let id = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = async (method, params) => {
    send({ id: ++id, method, params });
    return JSON.parse((await lines.next()).value).result;
  };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "", version: "" } });
  send({ method: "notifications/initialized" });
  return async (name, args = {}) => {
    const { content, isError } = await request("tools/call", { name, arguments: args });
    assert.ok(!isError, content[0].text);
    return content[0].data ?? JSON.parse(content[0].text);
  };
}

const pixelAt = (page, png, x, y) =>
  page.evaluate(
    async ([png, x, y]) => {
      const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
      const canvas = new OffscreenCanvas(480, 360).getContext("2d");
      canvas.drawImage(image, 0, 0, 480, 360);
      return [...canvas.getImageData(x, y, 1, 1).data];
    },
    [png, x, y],
  );

test("a save reaches the editor, which runs, stops and shows it", { timeout: 180_000 }, async (t) => {
  const [site, stranger, spare] = await Promise.all([listen(servePage), listen(servePage), listen()]);
  const origin = (server) => `http://127.0.0.1:${server.address().port}`;
  const port = spare.address().port;
  await once(spare.close(), "close");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: FLAGS });
  t.after(() => browser.close().then(() => [site, stranger].forEach((server) => server.close())));

  // The editor comes first, so it has to try again until the bridge is there.
  const page = await browser.newPage();
  await page.goto(`${origin(site)}/?port=${port}`);
  const call = await startGreenflag(t, { SCRATCH_MCP_BRIDGE_PORT: port, GREENFLAG_BRIDGE_ORIGINS: origin(site) });
  while ((await call("sb3_stop_project")).stopped === 0) await sleep(200);

  await call("sb3_new_project");
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40"><path d="M0 0h40v40H0z" fill="#f00"/></svg>';
  await call("sb3_add_sprite", { name: "Box", svg, x: -100, y: 100 });
  const blocks = {
    flag: { opcode: "event_whenflagclicked", next: "move", topLevel: true },
    move: { opcode: "motion_setx", next: "loop", parent: "flag", inputs: { X: [1, [4, "100"]] } },
    loop: { opcode: "control_forever", parent: "move" },
  };
  await call("sb3_patch_target", { name: "Box", patch: [{ op: "replace", path: "/blocks", value: blocks }] });
  assert.equal((await call("sb3_save_project", { path: "a game & más.sb3" })).reloaded, 1);

  assert.deepEqual(await call("sb3_run_project"), { started: 1 });
  await page.waitForFunction("vm.runtime.getSpriteTargetByName('Box').x === 100 && vm.runtime.threads.length === 1");
  assert.deepEqual(await call("sb3_stop_project"), { stopped: 1 });
  assert.equal(await page.evaluate("vm.runtime.threads.length"), 0);
  assert.deepEqual(await pixelAt(page, await call("sb3_screenshot", { source: "editor" }), 340, 80), [255, 0, 0, 255]);

  const otherPage = await browser.newPage();
  const refused = otherPage.waitForEvent("websocket").then((socket) => socket.waitForEvent("socketerror"));
  await otherPage.goto(`${origin(stranger)}/?port=${port}`);
  assert.match(await refused, /403|Forbidden/);
  assert.deepEqual(await call("sb3_reload"), { reloaded: 1, clients: 1 });
  assert.equal(await page.evaluate("vm.runtime.getSpriteTargetByName('Box').x"), -100);
});
