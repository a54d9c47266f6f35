import csv
import pathlib
from collections.abc import Iterable


def read_text(path: str) -> str:
    return pathlib.Path(path).read_text("utf-8")


def write_text(path: str, text: object) -> None:
    pathlib.Path(path).write_text(str(text), "utf-8")


def append_text(path: str, line: object) -> None:
    with open(path, "a", encoding="utf-8") as file:
        file.write(f"{line}\n")


def read_csv(path: str) -> list[list[str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def write_csv(path: str, rows: Iterable[Iterable[object]]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
