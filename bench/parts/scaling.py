"""Each command on a job, and on jobs ten times its size."""

import tempfile
from collections import defaultdict
from pathlib import Path

from bench.headroom import empty_headroom, explain_cost
from bench.process import Cost, cost_of, median_cost
from bench.report import figure, heading, megabytes, paragraph, progress, table
from bench.settings import Settings
from bench.traffic import Log, simulated

LAUNCH = """
minutes = {minutes}
users_per_minute = {users_per_minute}
mix = {{ standard = 0.7, liveness = 0.3 }}
shared_fraction = 0.6
shared_ips = 20
"""


def run(settings: Settings) -> None:
    scale = settings.sized(full=10, small=1)
    # A log grows in two ways, and memory should follow only one of them.
    sizes = {"Base": (scale, 60), "10× as busy": (10 * scale, 60), "10× as long": (scale, 600)}
    logs = {size: simulated(settings, "verify", *shape) for size, shape in sizes.items()}
    costs: dict[str, dict[str, list[Cost]]] = defaultdict(lambda: defaultdict(list))
    for turn in range(settings.runs):
        progress(f"Running each command at each size, run {turn + 1} of {settings.runs}…")
        for size, log in logs.items():
            for command, cost in (_log_commands(settings, log) | _plan(settings, *sizes[size])).items():
                costs[command][size].append(cost)

    heading("Scaling")
    counts = ", ".join(f"{log.events:,}" for log in logs.values())
    paragraph(f"The logs have {counts} `verify` events. The base launch has {_users_per_minute(scale) * 60:,} users.")
    table(["Command", *sizes], ([command, *_cells(list(runs.values()))] for command, runs in costs.items()))


def _log_commands(settings: Settings, log: Log) -> dict[str, Cost]:
    with empty_headroom(settings, log.preset) as headroom, tempfile.TemporaryDirectory(dir=settings.scratch) as folder:
        api = ("--api", log.preset)
        return {
            "`import`": headroom.import_log(log),
            "`explain`": explain_cost(settings, log),
            "`export`, JSON lines": headroom.cost("export", *api, "--output", Path(folder, "events.ndjson")),
            "`export`, Parquet": headroom.cost(
                "export", *api, "--format", "parquet", "--output", Path(folder, "events")
            ),
            "`what-if`": headroom.cost("what-if", *api, "--set", "ip.max=200"),
            "`reanalyse`": headroom.cost("reanalyse", *api),
        }


def _users_per_minute(scale: int) -> int:
    return 15 * scale


def _plan(settings: Settings, scale: int, minutes: int) -> dict[str, Cost]:
    launch = settings.scratch / "launch.toml"
    launch.write_text(LAUNCH.format(minutes=minutes, users_per_minute=_users_per_minute(scale)))
    return {"`plan`": cost_of([settings.binary, "plan", "--policy", "verify", launch])}


def _cells(runs_by_size: list[list[Cost]]) -> list[str]:
    base, *larger = map(median_cost, runs_by_size)
    return [
        f"{figure(base.seconds)} s, {megabytes(base.peak_bytes)}",
        *(f"{figure(c.seconds)} s ({figure(c.seconds / base.seconds)}×), {megabytes(c.peak_bytes)}" for c in larger),
    ]
