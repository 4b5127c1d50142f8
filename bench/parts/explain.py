"""`explain` against GoAccess, which also reads a log and prints a report without a database."""

import json
import re
from pathlib import Path
from statistics import median

from bench.headroom import explain_cost
from bench.process import Cost, Word, cost_of, median_cost, output_of
from bench.report import figure, heading, megabytes, paragraph, progress, require_equal, table
from bench.settings import Settings
from bench.traffic import BUSY_SCALES, Log, busy_hour, rewritten

# What is left is what bears on refusals: addresses, users, statuses and times.
UNRELATED_PANELS = [
    *("VISITORS", "REQUESTS", "REQUESTS_STATIC", "NOT_FOUND", "OS", "BROWSERS", "VIRTUAL_HOSTS", "REFERRERS"),
    *("REFERRING_SITES", "KEYPHRASES", "CACHE_STATUS", "GEO_LOCATION", "MIME_TYPE", "TLS_TYPE"),
]
GOACCESS_SETUPS: dict[str, list[str]] = {
    "GoAccess, stock": [],
    "GoAccess, four panels": ["--no-ip-validation", *(f"--ignore-panel={panel}" for panel in UNRELATED_PANELS)],
}


def run(settings: Settings) -> None:
    heading("Explain")
    logs = [busy_hour(settings, preset) for preset in BUSY_SCALES]
    progress("Explaining native events…")
    table(
        ["Native events", "Seconds", "Events a second", "CPU seconds", "Memory"],
        (
            [f"`{log.preset}`", *_figures(log, [explain_cost(settings, log) for _ in range(settings.runs)])]
            for log in logs
        ),
    )
    _compare(settings, rewritten(logs[0], "combined"))


def _compare(settings: Settings, log: Log) -> None:
    requests, refusals = counts = _headroom_counts(settings, log)
    require_equal("requests that `explain` read", requests, log.events)
    report = settings.scratch / "goaccess.json"
    costs: dict[str, list[Cost]] = {name: [] for name in ["Headroom", *GOACCESS_SETUPS]}
    for turn in range(settings.runs):
        progress(f"Explaining a combined log, run {turn + 1} of {settings.runs}…")
        costs["Headroom"].append(explain_cost(settings, log))
        for name, options in GOACCESS_SETUPS.items():
            command: list[Word] = ["goaccess", log.path, "--no-global-config", "--log-format=COMBINED", "--no-progress"]
            costs[name].append(cost_of([*command, *options, "--output", report]))
            require_equal(f"requests and 429s by {name}", _goaccess_counts(report), counts)

    def ratio(runs: list[Cost]) -> float:
        return median(run.seconds / ours.seconds for run, ours in zip(runs, costs["Headroom"], strict=True))

    paragraph(
        f"`verify` as a combined log of {megabytes(log.size)}. All count {requests:,} requests and {refusals:,} 429s."
    )
    table(
        ["", "Seconds", "Events a second", "CPU seconds", "Memory", "Time against Headroom's"],
        ([name, *_figures(log, runs), f"{figure(ratio(runs))}×"] for name, runs in costs.items()),
    )


def _figures(log: Log, runs: list[Cost]) -> list[str]:
    cost = median_cost(runs)
    return [
        figure(cost.seconds),
        figure(log.events / cost.seconds),
        figure(cost.cpu_seconds),
        megabytes(cost.peak_bytes),
    ]


def _headroom_counts(settings: Settings, log: Log) -> tuple[int, int]:
    summary = output_of([settings.binary, "explain", "--policy", log.preset, "--format", log.format, log.path])
    requests, hits = (
        int(re.findall(pattern, summary)[0].replace(",", "")) for pattern in (r"([\d,]+) events", r"Hits: ([\d,]+)")
    )
    return requests, hits


def _goaccess_counts(report: Path) -> tuple[int, int]:
    found = json.loads(report.read_text())
    statuses = (status for group in found["status_codes"]["data"] for status in group["items"])
    refusals = sum(status["hits"]["count"] for status in statuses if status["data"].startswith("429"))
    return found["general"]["valid_requests"], refusals
