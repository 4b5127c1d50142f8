"""Runs commands and measures them."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import IO

from bench.report import BenchError

Word = str | int | Path

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: float


def median_cost(costs: Iterable[Cost]) -> Cost:
    runs = list(costs)
    return Cost(
        median(run.seconds for run in runs),
        median(run.cpu_seconds for run in runs),
        median(run.peak_bytes for run in runs),
    )


def output_of(
    command: Sequence[Word], environment: Mapping[str, str] | None = None, stdin: IO[bytes] | None = None
) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment, stdin=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise BenchError(f"{shlex.join(words)} failed:\n{done.stderr}")
    return done.stdout.strip()


def cost_of(
    command: Sequence[Word], environment: Mapping[str, str] | None = None, stdin: IO[bytes] | None = None
) -> Cost:
    # Earlier writes would otherwise be flushed on this command's time.
    os.sync()
    # A direct child would inherit this process's peak memory as its own, so GNU time goes between.
    with tempfile.NamedTemporaryFile("r") as usage:
        started = time.perf_counter()
        output_of(["/usr/bin/time", "--format", "%U %S %M", "--output", usage.name, *command], environment, stdin)
        seconds = time.perf_counter() - started
        user, system, kibibytes = map(float, usage.read().split())
    return Cost(seconds, user + system, kibibytes * 1024)


def cpu_seconds_of_family(pid: int) -> float:
    """Of a process and its children, living or not."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own_and_reaped = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own_and_reaped + sum(cpu_seconds_of_family(int(child)) for child in children)


def proc_field(file: str, name: str) -> str:
    lines = (line.partition(":") for line in Path("/proc", file).read_text().splitlines())
    return next((value.strip() for key, _, value in lines if key.strip() == name), "")


def proc_bytes(file: str, name: str) -> int:
    return int(proc_field(file, name).removesuffix(" kB")) * 1024
