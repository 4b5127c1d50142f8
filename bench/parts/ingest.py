"""Posting to `headroom serve`. Every run has a new server and an empty database."""

from statistics import median

from bench.headroom import import_cost
from bench.load.burst import BATCH_CONNECTIONS, gzip_batches, post_all
from bench.process import CORES, median_cost
from bench.report import figure, heading, megabytes, milliseconds, percentile, progress, table
from bench.server import new_server
from bench.settings import Settings
from bench.traffic import Log, busy_hour, flood, simulation

SINGLE_CONNECTIONS = 64


def run(settings: Settings) -> None:
    size = settings.sized(full=1_000_000, small=100_000)
    floods = {
        # Only a minute of over 100,000 refusals is thinned. In the slower flood each has its row.
        "A flood of 429s in one minute": flood(settings, 3 * size, minutes=1),
        "A flood of 50,000 429s a minute": flood(settings, size, minutes=size // 50_000),
    }
    batched = {"An hour of `verify`": busy_hour(settings, "verify"), **floods}
    heading("Ingest")
    table(
        [
            *("Posted", "Events", "Events a second, to analysed", "Requests a second", "p50, ms", "p99, ms"),
            *("503s", "Client's share of the cores", "Memory"),
        ],
        [*(_batches(settings, name, log) for name, log in batched.items()), _singles(settings)],
    )
    table(
        ["Imported", "Events", "Events a second, to analysed", "Memory"],
        (_import(settings, name, log) for name, log in floods.items()),
    )


def _batches(settings: Settings, name: str, log: Log) -> list[str]:
    name = f"{name}, in gzip batches of 1,000 over {BATCH_CONNECTIONS} connections"
    return _posting_row(settings, name, list(gzip_batches(log)), log.events, BATCH_CONNECTIONS, "gzip")


def _singles(settings: Settings) -> list[str]:
    # These end now, since recent events also feed the alerts.
    with simulation(settings, "verify", "--scale", settings.sized(full=72, small=8), "--minutes", 5) as source:
        events = source.readlines()
    name = f"One event a request, over {SINGLE_CONNECTIONS} connections"
    return _posting_row(settings, name, events, len(events), SINGLE_CONNECTIONS, "identity")


def _posting_row(
    settings: Settings, name: str, bodies: list[bytes], events: int, connections: int, encoding: str
) -> list[str]:
    progress(f"{name}…")
    bursts, peak_bytes = [], []
    for _ in range(settings.runs):
        with new_server(settings) as server:
            bursts.append(post_all(server, bodies, events, connections, encoding))
            peak_bytes.append(server.peak_bytes())
    return [
        name,
        f"{events:,}",
        figure(median(events / burst.seconds_to_analysed for burst in bursts)),
        figure(median(len(bodies) / burst.seconds for burst in bursts)),
        *(milliseconds(median(percentile(burst.latencies, percent) for burst in bursts)) for percent in (50, 99)),
        str(max(burst.retries for burst in bursts)),
        f"{median(burst.client_cpu_seconds / burst.seconds / CORES for burst in bursts):.0%}",
        megabytes(median(peak_bytes)),
    ]


def _import(settings: Settings, name: str, log: Log) -> list[str]:
    progress(f"{name}, imported…")
    cost = median_cost(import_cost(settings, log) for _ in range(settings.runs))
    return [name, f"{log.events:,}", figure(log.events / cost.seconds), megabytes(cost.peak_bytes)]
