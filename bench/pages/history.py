"""The long history that the pages read."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from bench.headroom import Headroom
from bench.postgres import running_postgres
from bench.process import Cost, Word
from bench.report import BenchError, progress
from bench.settings import Settings
from bench.sql_files import sql
from bench.traffic import simulation

QUIET_TENANTS = 4990
DAY_MINUTES = 24 * 60


@dataclass(frozen=True)
class History:
    headroom: Headroom
    days: int
    import_cost: Cost
    was_reused: bool


@contextmanager
def history(settings: Settings) -> Iterator[History]:
    folder, days = settings.keep or settings.scratch / "history", settings.sized(full=90, small=2)
    # It is written last, so a load that was interrupted is never taken for a whole one.
    record = folder / f"loaded-{days}-days-seed-{settings.seed}.json"
    was_reused = record.exists()
    if not was_reused and folder.exists() and any(folder.iterdir()):
        raise BenchError(f"{folder} holds something other than a whole history of this size and seed")
    with running_postgres(folder) as server:
        headroom = Headroom(settings.binary, replace(server, name="history"))
        if was_reused:
            _bring_up_to_date(settings, headroom)
        else:
            server.query(sql("pages/create"))
            _load(settings, headroom, days, record)
        yield History(headroom, days, Cost(**json.loads(record.read_text())), was_reused)


@contextmanager
def disposable(settings: Settings, headroom: Headroom) -> Iterator[Headroom]:
    """Live traffic goes into a copy of a kept history, or each run would start with more events than the last."""
    if not settings.keep:
        yield headroom
        return
    progress("Copying the history…")
    server = replace(headroom.database, name="postgres")
    server.query(sql("pages/drop_copy"))
    server.query(sql("pages/copy"))
    try:
        yield replace(headroom, database=replace(server, name="copy"))
    finally:
        server.query(sql("pages/drop_copy"))


def fill(settings: Settings, headroom: Headroom, *options: Word) -> Cost:
    """Imports `verify` traffic that ends now, and some `messaging`, since only that has idempotency keys."""
    for preset in ("verify", "messaging"):
        headroom.run("policy", "apply", preset)
    _import(settings, headroom, "messaging", "--minutes", settings.sized(full=DAY_MINUTES, small=120))
    return _import(settings, headroom, "verify", *options)


def _load(settings: Settings, headroom: Headroom, days: int, record: Path) -> None:
    progress(f"Loading {days} days…")
    cost = fill(settings, headroom, "--minutes", days * DAY_MINUTES, "--quiet-tenants", QUIET_TENANTS)
    _bring_up_to_date(settings, headroom)
    # Over that many days, autovacuum would have done this.
    headroom.database.query(sql("pages/vacuum"))
    record.write_text(json.dumps(asdict(cost)))


def _bring_up_to_date(settings: Settings, headroom: Headroom) -> None:
    """Pages open on the last hour, which must not be empty."""
    [(last_minute,)] = headroom.database.query(sql("pages/last_minute"))
    missing = math.floor((time.time() - last_minute.timestamp()) / 60) - 1
    if missing > 0:
        options: list[Word] = ["--minutes", missing, "--quiet-tenants", QUIET_TENANTS]
        _import(settings, headroom, "verify", *options, seed_offset=int(last_minute.timestamp()))


def _import(settings: Settings, headroom: Headroom, preset: str, *options: Word, seed_offset: int = 0) -> Cost:
    with simulation(settings, preset, *options, seed_offset=seed_offset) as events:
        return headroom.cost("import", "--api", preset, "-", stdin=events)
