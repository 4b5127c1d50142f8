"""The same events in each preset's format."""

from statistics import median

from bench.headroom import empty_headroom
from bench.load.burst import batches, post_all
from bench.load.spans import protobuf_export
from bench.report import figure, heading, paragraph, progress, require_equal, table
from bench.server import new_server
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
    _protobuf(settings, native)


def _protobuf(settings: Settings, native: Log) -> None:
    """It has no lines to make a file of, so it is posted, and native events with it."""
    progress("Posting OpenTelemetry spans in protobuf…")
    lines = list(batches(native))
    exports = list(map(protobuf_export, lines))

    def bytes_a_second(bodies: list[bytes], path: str) -> float:
        with new_server(settings) as server:
            return sum(map(len, bodies)) / post_all(server, bodies, native.events, path=path).seconds_to_analysed

    ratios = (
        bytes_a_second(exports, "/ingest/verify/v1/traces") / bytes_a_second(lines, "/ingest/verify")
        for _ in range(settings.runs)
    )
    paragraph(
        f"Posted in plain batches, `otlp` in protobuf has {median(ratios):.0%} of native's bytes a second, "
        f"at {sum(map(len, exports)) / native.events:.0f} bytes an event."
    )
