"""Markdown goes to standard output, and progress to standard error."""

import math
import sys
from collections.abc import Iterable, Sequence


class BenchError(Exception):
    """The figures would mean nothing."""


def require_equal(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise BenchError(f"{what}: found {found}, expected {expected}")


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def heading(title: str) -> None:
    paragraph(f"## {title}")


def paragraph(text: str) -> None:
    print(text, end="\n\n", flush=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    head, *body = (f"| {' | '.join(cells)} |" for cells in [columns, *rows])
    paragraph("\n".join([head, "|---" * len(columns) + "|", *body]))


def figure(value: float) -> str:
    """Three significant digits, which is as many as a timing has."""
    if value == 0:
        return "0"
    decimals = 2 - math.floor(math.log10(abs(value)))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def milliseconds(seconds: float) -> str:
    return figure(seconds * 1000)


def percentile(values: Iterable[float], percent: int) -> float:
    """By nearest rank, so it is always a value that was seen."""
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]
