"""How soon a posted event shows, when idle and under steady load."""

import time

from bench.load.freshness import probe_for
from bench.load.steady import steady_load
from bench.report import heading, megabytes, milliseconds, paragraph, percentile, progress, table
from bench.server import new_server
from bench.settings import Settings


def run(settings: Settings) -> None:
    with new_server(settings) as server:
        time.sleep(2)
        memory = megabytes(server.resident_bytes())
        idle = ["Idle", *_delays(list(probe_for(server, settings.sized(full=15, small=3)))), memory, ""]
    # An analysis reaches an hour back, so a load is not at its full cost before it has lasted that long.
    loads = [_under_load(settings, minutes) for minutes in (0, settings.sized(full=60, small=3))]
    heading("Live")
    table(
        ["From a post to the overview", "Probes", "p50, ms", "p95, ms", "Slowest, ms", "Memory", "Once it has rested"],
        [idle, *(row for row, _ in loads)],
    )
    for _, description in loads:
        paragraph(description)


def _under_load(settings: Settings, earlier_minutes: int) -> tuple[list[str], str]:
    name = f"Under steady load, after {earlier_minutes + 1} min of it"
    progress(f"{name}…")
    with new_server(settings) as server:
        with steady_load(settings, server, earlier_minutes) as load:
            # A minute costs more to analyse as it fills, so the probes must see whole ones.
            delays = list(probe_for(server, settings.sized(full=120, small=10)))
        server.wait_until_analysed(load.events + len(delays))
        time.sleep(settings.sized(full=60, small=5))
        memory = [megabytes(server.peak_bytes()), megabytes(server.resident_bytes())]
    return [name, *_delays(delays), *memory], load.describe()


def _delays(delays: list[float]) -> list[str]:
    return [str(len(delays)), *(milliseconds(percentile(delays, percent)) for percent in (50, 95, 100))]
