import json
import pathlib
import urllib.error
import urllib.parse
import urllib.request
from typing import Any

web_last: dict[str, int] = {"status": 0}
_web_headers = {"User-Agent": "greenflag"}


def _fetch(method: str, url: str, content: Any = None, kind: str = "") -> tuple[bytes, str]:
    """The reply and its encoding, whatever its status."""
    if urllib.parse.urlsplit(url).scheme not in ("http", "https"):
        raise ValueError(f"{url} is not an http or https address")
    headers = {"Content-Type": kind, **_web_headers} if kind else _web_headers
    request = urllib.request.Request(url, content, headers, method=method.upper())
    web_last["status"] = 0
    try:
        reply = urllib.request.urlopen(request, timeout=30)
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        web_last["status"] = reply.status
        return reply.read(), reply.headers.get_content_charset("utf-8")


def web_header(name: object, value: object) -> None:
    _web_headers[str(name)] = str(value)


def web_send(method: str, url: str, body: Any = None, data: Any = None, form: Any = None) -> str:
    content, kind = None if body is None else str(body).encode(), ""
    if data is not None:
        content, kind = json.dumps(data).encode(), "application/json"
    elif form is not None:
        content = urllib.parse.urlencode(form).encode()
    reply, encoding = _fetch(method, url, content, kind)
    return reply.decode(encoding, "replace")


def web_get(url: str) -> str:
    return web_send("GET", url)


def web_json(url: str) -> Any:
    text = web_get(url)
    return json.loads(text) if text else None


def web_status(url: str) -> int:
    """0 when nothing answers."""
    try:
        _fetch("GET", url)
    except (OSError, ValueError):
        return 0
    return web_last["status"]


def web_download(url: str, path: str) -> None:
    content, _ = _fetch("GET", url)
    if web_last["status"] >= 400:
        raise OSError(f"{url} answered with status {web_last['status']}")
    pathlib.Path(path).write_bytes(content)


def web_address(base: str, values: Any) -> str:
    joint = "&" if "?" in base else "?"
    return base + joint + urllib.parse.urlencode(values) if values else base
