"""Installs the peers, and runs and times processes."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "greenflag-bench"
GREENFLAG = BENCH.parent / "target" / "release" / "greenflag"
TURBOWARP = "@turbowarp/scaffolding@0.4.0"
SCRATCH = "@scratch/scratch-vm@15.1.1"


class Failed(Exception):
    """A run gave no usable time."""


class TimedOut(Failed):
    pass


class Finished(NamedTuple):
    output: bytes
    seconds: float
    cpu: float
    mib: float


def install(package: str) -> Path:
    """Returns the cache folder that holds an npm package, which is filled on first use."""
    folder = CACHE / package.lstrip("@").replace("/", "-")
    if folder.is_dir():
        return folder
    print(f"installing {package} in {folder}", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as temp:
        staging = Path(temp, "staging")
        staging.mkdir()

        def call(*command: str) -> None:
            subprocess.run(command, cwd=staging, check=True, stdout=subprocess.DEVNULL)

        flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
        if package == TURBOWARP:  # self-contained; its one dependency is type declarations in git
            call("npm", "pack", package, *flags)
            call("tar", "xzf", next(staging.glob("*.tgz")).name)
        else:
            call("npm", "install", "--prefix", ".", package, *flags)
        if not folder.is_dir():  # another run may have been quicker
            staging.rename(folder)
    return folder


def kill_group(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def execute(command: Sequence[str | Path], timeout: float = 60, statuses: Sequence[int] = (0,)) -> Finished:
    """Runs a process to its end, which must be with one of these exit statuses."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, process_group=0)
        watchdog = threading.Timer(timeout, kill_group, [child])
        watchdog.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        finally:
            watchdog.cancel()
            kill_group(child)
        child.returncode = os.waitstatus_to_exitcode(status)
        cpu = usage.ru_utime + usage.ru_stime
        if seconds >= timeout:
            raise TimedOut(f"stopped after {timeout:g} s ({cpu:.1f} s of CPU)")
        if child.returncode not in statuses:
            err.seek(0)
            last_words = err.read().decode(errors="replace").strip()[-300:]
            raise Failed(f"exit status {child.returncode} {last_words}".strip())
        out.seek(0)
        return Finished(out.read(), seconds, cpu, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
