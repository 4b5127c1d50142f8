"""The same stock Postgres that Headroom gets, with a row for each event and a loading connection for each core."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

from bench.peers.outcome import Outcome, answers_from
from bench.postgres import empty_postgres
from bench.process import CORES
from bench.settings import Settings
from bench.sql_files import sql
from bench.traffic import Log


def run_postgres(settings: Settings, log: Log) -> Outcome:
    route = sql(f"peers/{log.preset}_route")
    loads = [sql("peers/postgres/load", log=log.path, route=route, share=n + 1, shares=CORES) for n in range(CORES)]
    analysis = sql("peers/postgres/tune") + sql(f"peers/{log.preset}", create_scratch="CREATE UNLOGGED TABLE")
    # The server reads the file itself, perhaps as another user.
    log.path.chmod(0o644)
    with empty_postgres(settings.scratch) as database, ThreadPoolExecutor(CORES) as connections:
        database.query(sql("peers/postgres/schema"))
        os.sync()
        started, cpu_before = time.perf_counter(), database.cpu_seconds()
        list(connections.map(database.query, loads))
        database.query(analysis)
        seconds, cpu_seconds = time.perf_counter() - started, database.cpu_seconds() - cpu_before
        return Outcome(seconds, cpu_seconds, database.size(), answers_from(database.query(sql("peers/answers"))))
