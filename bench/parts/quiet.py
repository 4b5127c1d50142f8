"""Many tenants that each send little, under short and long limits."""

import json
from dataclasses import dataclass

from bench.headroom import Headroom, empty_headroom
from bench.report import figure, heading, megabytes, paragraph, progress, table
from bench.settings import Settings
from bench.traffic import Log, quiet

DAY = 86_400
ROUTES = 'api = "shop"\nroutes = { orders = "GET /orders" }\n'
LIMIT = (
    '[[limits]]\nname = "{0}"\nper = "tenant"\nroutes = ["orders"]\nmax = 10000000\nwindow = "{0}"\nalgorithm = "{1}"\n'
)
POLICIES = {
    "A minute's": ROUTES + LIMIT.format("60s", "fixed"),
    "An hour's and a day's": ROUTES + LIMIT.format("1h", "sliding_log") + LIMIT.format("1d", "fixed"),
}
LATE_EVENT = {"ts": "2027-01-01T00:10:00.500Z", "id": "late", "path": "/orders", "status": 200, "tenant": "tenant-7"}


@dataclass(frozen=True)
class Shape:
    name: str
    events: int
    tenants: int
    seconds: int


def run(settings: Settings) -> None:
    events = settings.sized(full=1_000_000, small=20_000)
    shapes = [
        Shape("A day, 5,000 tenants", events, 5_000, DAY),
        Shape("Ten times the tenants", events, 50_000, DAY),
        Shape("Ten times the days", events, 5_000, 10 * DAY),
        Shape("Three times the events, in one minute", 3 * events, 5_000, 60),
    ]
    rows = []
    for shape in shapes:
        log = quiet(settings, shape.events, shape.tenants, shape.seconds)
        for limits, policy in POLICIES.items():
            progress(f"{shape.name}: {limits.lower()} limit…")
            rows.append([shape.name, limits, *_measure(settings, log, policy)])
    heading("Quiet traffic and long limits")
    paragraph(f"{events:,} events are imported. Then one more is, which is dated ten minutes into the first day.")
    table(["Traffic", "Limits", "Seconds", "Memory", "Bytes an event", "The late event: seconds", "Its WAL"], rows)


def _measure(settings: Settings, log: Log, policy: str) -> list[str]:
    policy_file = settings.scratch / "policy.toml"
    policy_file.write_text(policy)
    with empty_headroom(settings, log.preset, policy_file) as headroom:
        cost = headroom.import_log(log)
        size = headroom.database.size()
        return [figure(cost.seconds), megabytes(cost.peak_bytes), figure(size / log.events), *_late(settings, headroom)]


def _late(settings: Settings, headroom: Headroom) -> list[str]:
    late = settings.scratch / "late.ndjson"
    late.write_text(json.dumps(LATE_EVENT))
    # Autovacuum would otherwise do this at some point during the measurement.
    headroom.database.query("VACUUM ANALYZE")
    wal_before = headroom.database.wal_bytes()
    cost = headroom.cost("import", "--api", "shop", late)
    return [figure(cost.seconds), f"{figure((headroom.database.wal_bytes() - wal_before) / 1e6)} MB"]
