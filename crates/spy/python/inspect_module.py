"""Writes the public functions, classes and constants of the module argv[1] to the file argv[2], as JSON."""

import importlib
import inspect
import json
import os
import sys
from typing import Any


def parameters(value: Any) -> "list[dict[str, Any]] | None":
    try:
        listed = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(each.kind is each.VAR_POSITIONAL for each in listed):
        return None
    return [
        {
            "name": each.name,
            "required": each.default is each.empty,
            "positional": each.kind is not each.KEYWORD_ONLY,
            "keyword": each.kind is not each.POSITIONAL_ONLY,
            "default": repr(each.default) if type(each.default) in (bool, int, float, str, type(None)) else None,
        }
        for each in listed
        if each.kind is not each.VAR_KEYWORD
    ]


def main() -> None:
    sys.path.append(os.getcwd())
    module = importlib.import_module(sys.argv[1])
    members = []
    for name in getattr(module, "__all__", None) or [name for name in dir(module) if not name.startswith("_")]:
        value = getattr(module, name, None)
        if callable(value):
            summary = (inspect.getdoc(value) or "").partition("\n")[0][:200]
            kind = "class" if inspect.isclass(value) else "function"
            members.append({"name": name, "kind": kind, "parameters": parameters(value), "summary": summary})
        elif isinstance(value, (int, float, str)):
            members.append({"name": name, "kind": "constant"})
    with open(sys.argv[2], "w", encoding="utf-8") as file:
        json.dump({"version": str(getattr(module, "__version__", "")), "members": members}, file)


main()
