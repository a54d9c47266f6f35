"""The verdict that ends a comparison."""

import argparse
import statistics
from pathlib import Path

from .processes import GREENFLAG


def parser(description: str | None, runs: int) -> argparse.ArgumentParser:
    """The options that every benchmark takes."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--greenflag", metavar="PATH", type=Path, default=GREENFLAG, help="default: the release build")
    options.add_argument("--runs", metavar="N", type=int, default=runs, help=f"to take the median of (default: {runs})")
    return options


def add_thresholds(options: argparse.ArgumentParser) -> None:
    options.add_argument("--min-geomean", metavar="X", type=float, default=0, help="fail below this geometric mean")
    options.add_argument("--min-each", metavar="Y", type=float, default=0, help="fail if any ratio is below this")


def summarise(ratios: dict[str, float]) -> str:
    if not ratios:
        return "no ratios"
    worst = min(ratios, key=ratios.__getitem__)
    return f"geomean {statistics.geometric_mean(ratios.values()):.2f}x of {len(ratios)}, worst {ratios[worst]:.2f}x ({worst})"


def verdict(ratios: dict[str, float], problems: list[str], args: argparse.Namespace) -> int:
    """Prints the last lines, and returns the exit status."""
    problems = problems + [
        f"{name}: {ratio:.3f} is below {args.min_each:g}" for name, ratio in ratios.items() if ratio < args.min_each
    ]
    if not ratios or statistics.geometric_mean(ratios.values()) < args.min_geomean:
        problems.append(f"the geometric mean is not {args.min_geomean:g} or more")
    print(*problems, f"{summarise(ratios)}: {'FAIL' if problems else 'PASS'}", sep="\n")
    return 1 if problems else 0
