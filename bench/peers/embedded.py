"""ClickHouse and DuckDB. The clock starts once the library is loaded and an empty database is open."""

import json
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

from bench.peers.outcome import Outcome, answers_from
from bench.process import CORES, output_of
from bench.settings import Settings
from bench.sql_files import sql, statements
from bench.traffic import Log

Query = Callable[[str], Sequence[Sequence[Any]]]


def run_clickhouse(settings: Settings, log: Log) -> Outcome:
    return _in_new_process(_clickhouse, settings, log)


def run_duckdb(settings: Settings, log: Log) -> Outcome:
    return _in_new_process(_duckdb, settings, log)


def _in_new_process(peer: Callable[[Path, Log], Outcome], settings: Settings, log: Log) -> Outcome:
    """Each run starts as cold as Headroom's does, and leaves no threads behind to disturb the next."""
    with (
        tempfile.TemporaryDirectory(dir=settings.scratch) as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(peer, Path(folder), log).result()


def _clickhouse(folder: Path, log: Log) -> Outcome:
    from chdb.session import Session

    # It is fastest with a file for each core, and is not charged for the splitting.
    shares, data = folder / "shares", folder / "data"
    shares.mkdir()
    output_of(["split", f"--number=l/{CORES}", log.path, shares / "share-"])
    with Session(f"{data}?config-file={Path(__file__).with_name('clickhouse.xml')}") as session:

        def query(statement: str) -> list[Any]:
            return [json.loads(line) for line in session.query(statement, "JSONCompactEachRow").bytes().splitlines()]

        load = sql("peers/clickhouse/load", shares=shares, cores=CORES, route=sql(f"peers/{log.preset}_route"))
        return _measure(query, load + _analysis(log), data)


def _duckdb(folder: Path, log: Log) -> Outcome:
    with duckdb.connect(folder / "events.duckdb", config={"storage_compatibility_version": "latest"}) as connection:
        route = sql(f"peers/{log.preset}_route")
        load = sql("peers/duckdb/load", log=log.path, route=route, columns=sql("peers/duckdb/columns"))
        return _measure(lambda statement: connection.execute(statement).fetchall(), load + _analysis(log), folder)


def _analysis(log: Log) -> str:
    return sql(f"peers/{log.preset}", create_scratch="CREATE TEMPORARY TABLE")


def _measure(query: Query, script: str, folder: Path) -> Outcome:
    os.sync()
    started, cpu_before = time.perf_counter(), time.process_time()
    for statement in statements(script):
        query(statement)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_before
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    return Outcome(seconds, cpu_seconds, size, answers_from(query(sql("peers/answers"))))
