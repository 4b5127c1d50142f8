"""Headroom's command line."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bench.postgres import Database, empty_postgres
from bench.process import Cost, Word, cost_of, output_of
from bench.report import require_equal
from bench.settings import Settings
from bench.sql_files import sql
from bench.traffic import Log


@dataclass(frozen=True)
class Headroom:
    binary: Path
    database: Database

    @property
    def environment(self) -> dict[str, str]:
        return {**os.environ, "DATABASE_URL": self.database.url}

    def run(self, *arguments: Word) -> str:
        return output_of([self.binary, *arguments], self.environment)

    def cost(self, *arguments: Word, stdin: IO[bytes] | None = None) -> Cost:
        return cost_of([self.binary, *arguments], self.environment, stdin)

    def import_log(self, log: Log) -> Cost:
        cost = self.cost("import", "--api", log.preset, "--format", log.format, log.path)
        require_equal(f"events imported from {log.path.name}", self.totals()[0], log.events)
        return cost

    def totals(self) -> tuple[int, int]:
        """The events and the hits that have been analysed."""
        [(events, hits)] = self.database.query(sql("headroom/totals"))
        return events, hits


@contextmanager
def empty_headroom(settings: Settings, preset: str, policy: Path | None = None) -> Iterator[Headroom]:
    with empty_postgres(settings.scratch) as database:
        headroom = Headroom(settings.binary, database)
        headroom.run("policy", "apply", policy or preset)
        # The events that are posted are of a fixed date.
        headroom.run("retention", "set", "--api", preset, "forever")
        yield headroom


def import_cost(settings: Settings, log: Log) -> Cost:
    with empty_headroom(settings, log.preset) as headroom:
        return headroom.import_log(log)


def private_import_cost(settings: Settings, log: Log) -> Cost:
    """Without `DATABASE_URL`, the command also starts and stops a Postgres."""
    with tempfile.TemporaryDirectory(dir=settings.scratch) as folder:
        Path(folder).chmod(0o711)
        environment = {**os.environ, "HEADROOM_DATA_DIR": f"{folder}/data"}
        environment.pop("DATABASE_URL", None)
        output_of([settings.binary, "policy", "apply", log.preset], environment)
        return cost_of([settings.binary, "import", "--api", log.preset, log.path], environment)


def explain_cost(settings: Settings, log: Log) -> Cost:
    return cost_of([settings.binary, "explain", "--policy", log.preset, "--format", log.format, log.path])
