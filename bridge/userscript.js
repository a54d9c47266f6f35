// Connects TurboWarp Desktop to greenflag, which can then load, start, stop and photograph a project in it.
// Save this as userscript.js in TurboWarp Desktop's data folder. docs/editing.md has the steps.

(() => {
  "use strict";

  /**
   * @typedef {object} Editor The parts of Scratch's virtual machine that are used here.
   * @property {(project: ArrayBuffer) => Promise<void>} loadProject
   * @property {() => void} greenFlag
   * @property {() => void} stopAll
   * @property {{requestSnapshot(done: (dataURL: string) => void): void, draw(): void}} renderer
   */
  /** @typedef {{id?: number, method?: string, params?: {path?: string}}} Request */

  const page = /** @type {{vm?: Editor, greenflagBridgePort?: number}} */ (/** @type {unknown} */ (window));
  const address = `127.0.0.1:${page.greenflagBridgePort ?? 9060}`;
  const RETRY_MILLISECONDS = 2000;

  /**
   * @param {Editor} vm
   * @param {Request} request
   * @returns {Promise<unknown>}
   */
  async function perform(vm, { method, params }) {
    switch (method) {
      case "loadSB3": {
        const response = await fetch(`http://${address}/get.sb3?path=${encodeURIComponent(params?.path ?? "")}`);
        if (!response.ok) throw new Error(await response.text());
        return vm.loadProject(await response.arrayBuffer());
      }
      case "start":
        return vm.greenFlag();
      case "stop":
        return vm.stopAll();
      case "screenshot":
        return new Promise((resolve) => {
          vm.renderer.requestSnapshot((dataURL) => resolve({ dataURL }));
          // A window in the background draws no frames by itself.
          vm.renderer.draw();
        });
      default:
        throw new Error(`unknown method ${method}`);
    }
  }

  /**
   * @param {Editor} vm
   * @param {WebSocket} socket
   * @param {string} frame
   * @returns {Promise<void>}
   */
  async function answer(vm, socket, frame) {
    /** @type {Request} */
    const request = JSON.parse(frame);
    const outcome = await perform(vm, request).then(
      (result) => ({ ok: true, result }),
      (error) => ({ ok: false, error: String(error?.message ?? error) }),
    );
    if (request.id !== undefined) socket.send(JSON.stringify({ id: request.id, ...outcome }));
  }

  /** @returns {void} */
  function connect() {
    const { vm } = page;
    if (!vm?.renderer) {
      setTimeout(connect, RETRY_MILLISECONDS / 10);
      return;
    }
    const socket = new WebSocket(`ws://${address}`);
    // One request at a time, so that "start" cannot overtake the project that it is meant for.
    let queue = Promise.resolve();
    socket.onmessage = ({ data }) => {
      queue = queue.then(() => answer(vm, socket, data)).catch(console.error);
    };
    socket.onclose = () => setTimeout(connect, RETRY_MILLISECONDS);
  }

  connect();
})();
