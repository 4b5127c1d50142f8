"""`import` of the same events in each preset's format."""

from statistics import median

from bench.headroom import empty_headroom
from bench.report import figure, heading, paragraph, progress, require_equal, table
from bench.settings import Settings
from bench.traffic import Log, rewritten, simulated

FORMATS = ["alb", "caddy", "cloudflare", "cloudflare-workers", "combined", "csv", "envoy", "kong", "nginx", "otlp"]


def run(settings: Settings) -> None:
    native = simulated(settings, "verify", scale=settings.sized(full=24, small=2))
    progress("Rewriting the events in each format…")
    logs = [native, *(rewritten(native, name) for name in FORMATS)]
    seconds: dict[Log, list[float]] = {log: [] for log in logs}
    totals = {}
    for turn in range(settings.runs):
        progress(f"Importing each format, run {turn + 1} of {settings.runs}…")
        for log in logs:
            with empty_headroom(settings, log.preset) as headroom:
                seconds[log].append(headroom.import_log(log).seconds)
                totals[log] = headroom.totals()
            require_equal(f"events and hits from `{log.format}`", totals[log], totals[native])

    def row(log: Log) -> list[str]:
        took = median(seconds[log])
        speed_ratio = median(theirs / ours for theirs, ours in zip(seconds[native], seconds[log], strict=True))
        figures = [log.size / log.events, took, log.events / took, log.size / took / 1e6]
        return [f"`{log.format}`", *map(figure, figures), f"{speed_ratio * log.size / native.size:.0%}"]

    heading("Formats")
    paragraph(f"`import` of {native.events:,} `verify` events, through to analysed.")
    table(["Format", "Bytes an event", "Seconds", "Events a second", "MB a second", "Of native's"], map(row, logs))
