from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bench.report import BenchError

# By what is counted (events, hits or usage) and for which limit or tenant.
Answers = dict[tuple[str, str], int]


@dataclass(frozen=True)
class Outcome:
    seconds: float
    cpu_seconds: float
    bytes_on_disk: int
    answers: Answers


def answers_from(rows: Iterable[Sequence[Any]]) -> Answers:
    return {(counted, name): int(count) for counted, name, count in rows}


def require_agreement(peer: str, found: Answers, expected: Answers) -> None:
    differences = [
        f"{' '.join(key)}: {found.get(key, 0)}, but Headroom has {expected.get(key, 0)}"
        for key in sorted(found.keys() | expected.keys())
        if found.get(key, 0) != expected.get(key, 0)
    ]
    if differences:
        raise BenchError("\n  ".join([f"{peer} disagrees on {len(differences)} figures:", *differences[:20]]))
