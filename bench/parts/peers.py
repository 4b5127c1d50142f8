"""`import` against other databases, on the same file."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

from bench.headroom import empty_headroom, private_import_cost
from bench.peers.embedded import run_clickhouse, run_duckdb
from bench.peers.outcome import Outcome, answers_from, require_agreement
from bench.peers.row_per_event import run_postgres
from bench.process import Cost, median_cost
from bench.report import figure, heading, megabytes, paragraph, progress, table
from bench.settings import Settings
from bench.sql_files import sql
from bench.traffic import BUSY_SCALES, Log, busy_hour, simulated

Peer = Callable[[Settings, Log], Outcome]

FAST_PEERS: dict[str, Peer] = {"ClickHouse": run_clickhouse, "DuckDB": run_duckdb}
ALL_PEERS: dict[str, Peer] = {**FAST_PEERS, "Postgres, a row per event": run_postgres}


def run(settings: Settings) -> None:
    heading("Import, against other databases")
    for preset in BUSY_SCALES:
        _check_deduplication(settings, preset)
        _compare(settings, busy_hour(settings, preset))


def _check_deduplication(settings: Settings, preset: str) -> None:
    """The timed file repeats nothing, so it cannot show that the peers would have noticed."""
    progress(f"Checking that everyone drops repeats of {preset}…")
    log = simulated(settings, preset, scale=1)
    doubled = replace(log, path=log.path.with_suffix(".doubled"))
    doubled.path.write_bytes(b"".join(line * 2 for line in log.path.read_bytes().splitlines(keepends=True)))
    expected = _run_headroom(settings, doubled)[0].answers
    for name, peer in ALL_PEERS.items():
        require_agreement(name, peer(settings, doubled).answers, expected)


def _compare(settings: Settings, log: Log) -> None:
    outcomes: dict[str, list[Outcome]] = {name: [] for name in ["Headroom", *ALL_PEERS]}
    own_costs, private_costs = [], []
    for turn in range(settings.runs):
        progress(f"Importing {log.preset}, run {turn + 1} of {settings.runs}…")
        ours, cost = _run_headroom(settings, log)
        outcomes["Headroom"].append(ours)
        own_costs.append(cost)
        private_costs.append(private_import_cost(settings, log))
        for name, peer in (FAST_PEERS if turn else ALL_PEERS).items():
            outcomes[name].append(peer(settings, log))
            require_agreement(name, outcomes[name][-1].answers, ours.answers)

    own = median_cost(own_costs)
    refusals = sum(count for (counted, _), count in ours.answers.items() if counted == "hits")
    paragraph(
        f"`{log.preset}`: {log.events:,} events, {megabytes(log.size)}, {refusals / log.events:.1%} 429s. "
        f"All agree exactly on {len(ours.answers):,} counts: events, hits by limit, and requests by tenant and limit. "
        f"Without its Postgres, Headroom takes {figure(own.cpu_seconds)} CPU seconds and {megabytes(own.peak_bytes)}. "
        f"Starting and stopping its private Postgres, it takes {figure(median_cost(private_costs).seconds)} s."
    )
    table(
        ["", "Runs", "Seconds", "Events a second", "Time against Headroom's", "CPU seconds", "Bytes an event"],
        ([name, *_figures(log, runs, outcomes["Headroom"])] for name, runs in outcomes.items()),
    )


def _figures(log: Log, runs: list[Outcome], headroom_runs: list[Outcome]) -> list[str]:
    seconds = median(run.seconds for run in runs)
    ratio = median(run.seconds / ours.seconds for run, ours in zip(runs, headroom_runs, strict=False))
    return [
        str(len(runs)),
        figure(seconds),
        figure(log.events / seconds),
        f"{figure(ratio)}×",
        figure(median(run.cpu_seconds for run in runs)),
        figure(median(run.bytes_on_disk for run in runs) / log.events),
    ]


def _run_headroom(settings: Settings, log: Log) -> tuple[Outcome, Cost]:
    with empty_headroom(settings, log.preset) as headroom:
        database = headroom.database
        cpu_before = database.cpu_seconds()
        cost = headroom.import_log(log)
        cpu_seconds = cost.cpu_seconds + database.cpu_seconds() - cpu_before
        answers = answers_from(database.query(sql("headroom/answers")))
        return Outcome(cost.seconds, cpu_seconds, database.size(), answers), cost
