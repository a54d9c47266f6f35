"""Plays a project in TurboWarp, in a headless Chromium that can reach only a loopback server of ours."""

import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .processes import BENCH, TURBOWARP, Failed, TimedOut, install, kill_group

PAGE = b"""<!doctype html><meta charset="utf-8"><canvas style="width: 480px; height: 360px"></canvas>
<script src="/turbowarp.js"></script><script type="module" src="/game.js"></script>"""
FLAGS = [
    *("--headless", "--no-first-run", "--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"),
    "--disable-accelerated-2d-canvas",
]


def play(project: Path, script: dict[str, Any], timeout: float) -> Any:
    """Returns what peers/game.js reports."""
    files = {
        "/": PAGE,
        "/turbowarp.js": (install(TURBOWARP) / "package/dist/scaffolding-min.js").read_bytes(),
        "/game.js": (BENCH / "peers" / "game.js").read_bytes(),
        "/project": project.read_bytes(),
        "/script": json.dumps(script).encode(),
    }
    reports: queue.Queue[Any] = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in files else 404)
            self.send_header("Content-Type", "text/javascript" if self.path.endswith(".js") else "text/html")
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

        def do_POST(self) -> None:
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, *_: object) -> None:
            pass

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        raise SystemExit("no chromium on PATH; install it or set CHROMIUM")
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium cannot sandbox root.
        command = [chromium, *FLAGS, *sandbox, f"--user-data-dir={profile}", f"http://127.0.0.1:{server.server_port}/"]
        browser = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0)
        try:
            report = reports.get(timeout=timeout)
        except queue.Empty:
            raise TimedOut(f"TurboWarp took over {timeout:g} s") from None
        finally:
            kill_group(browser)
            browser.wait()
            server.shutdown()
    if "error" in report:
        raise Failed(f"TurboWarp: {report['error']:.160}")
    return report
