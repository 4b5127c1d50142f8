from bench.pages.cases import CASES
from bench.pages.timing import Series, Timings
from bench.report import BenchError, milliseconds, paragraph, percentile, table

COLUMNS = ["Default", "24 hours", "90 days", "Newest"]


def require_no_failures(*all_timings: Timings) -> None:
    all_series = (series for timings in all_timings for columns in timings.values() for series in columns.values())
    if failures := [series.failures[0] for series in all_series if series.failures]:
        raise BenchError("\n  ".join(["some requests failed:", *failures]))


def print_timings(conditions: str, timings: Timings) -> None:
    paragraph(
        f"{conditions} Each cell has p50 and p95 in milliseconds, and the number of requests if it was cut short."
    )
    table(
        ["Route", "Reads blocks", *COLUMNS],
        (
            [route.label, "Yes" * ("blocks" in route.traits), *(_cell(by_column.get(name)) for name in COLUMNS)]
            for route, by_column in timings.items()
        ),
    )


def _cell(series: Series | None) -> str:
    if series is None:
        return ""
    count = f" ({len(series.seconds)})" if len(series.seconds) < CASES else ""
    failed = f", **{len(series.failures)} failed**" if series.failures else ""
    return " / ".join(milliseconds(percentile(series.seconds, percent)) for percent in (50, 95)) + count + failed
