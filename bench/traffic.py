"""The logs that are measured."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import duckdb

from bench.process import Word
from bench.report import require_equal
from bench.settings import Settings
from bench.sql_files import sql

START = "2027-01-01T12:00:00Z"
MIDNIGHT = "2027-01-01T00:00:00Z"
# Each gives about three million events an hour.
BUSY_SCALES = {"verify": 72, "messaging": 100}


@dataclass(frozen=True)
class Log:
    path: Path
    preset: str
    events: int
    format: str = "native"

    @property
    def size(self) -> int:
        return self.path.stat().st_size


@contextmanager
def simulation(settings: Settings, preset: str, *options: Word, seed_offset: int = 0) -> Iterator[IO[bytes]]:
    command = [settings.binary, "simulate", preset, "--seed", settings.seed + seed_offset, *options]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield process.stdout
    require_equal("the exit status of `simulate`", process.returncode, 0)


def simulated(settings: Settings, preset: str, scale: int, minutes: int = 60) -> Log:
    path = settings.scratch / f"{preset}-{scale}-{minutes}.ndjson"
    events = 0
    options: list[Word] = ["--scale", scale, "--minutes", minutes, "--from", START]
    with simulation(settings, preset, *options) as source, path.open("wb") as file:
        while chunk := source.read(1 << 20):
            events += chunk.count(b"\n")
            file.write(chunk)
    return Log(path, preset, events)


def busy_hour(settings: Settings, preset: str) -> Log:
    return simulated(settings, preset, settings.sized(full=BUSY_SCALES[preset], small=4))


def rewritten(log: Log, format_name: str) -> Log:
    """The same events, as that format's writer would have logged them."""
    path = log.path.with_suffix(f".{format_name}.log")
    events = sql("formats/events", log=log.path, columns=sql("peers/duckdb/columns"))
    _write_lines(f"WITH events AS ({events}) {sql(f'formats/{format_name}')}", path)
    return Log(path, log.preset, log.events, format_name)


def flood(settings: Settings, events: int, minutes: int) -> Log:
    path = settings.scratch / f"flood-{events}-{minutes}.ndjson"
    _write_lines(sql("flood", start=START, events=events, a_minute=events // minutes), path)
    return Log(path, "verify", events)


def quiet(settings: Settings, events: int, tenants: int, seconds: int) -> Log:
    """Traffic for the API `shop`, from midnight on."""
    path = settings.scratch / f"quiet-{events}-{tenants}-{seconds}.ndjson"
    _write_lines(sql("quiet", start=MIDNIGHT, events=events, tenants=tenants, seconds=seconds), path)
    return Log(path, "shop", events)


def _write_lines(query: str, path: Path) -> None:
    with duckdb.connect() as connection:
        connection.execute(sql("write_lines", query=query, path=path))
