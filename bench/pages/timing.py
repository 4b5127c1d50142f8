import random
from collections.abc import Iterator
from dataclasses import dataclass

from bench.pages.cases import Case, newest
from bench.pages.routes import Route
from bench.report import progress
from bench.server import Server

AS_A_BROWSER = {"Accept-Encoding": "gzip, deflate, br, zstd"}
PERIOD_MINUTES = {"24 hours": 24 * 60, "90 days": 90 * 24 * 60}
# Once a request has taken over a second, a series stops after this long in all.
SLOW_SERIES_SECONDS = 5


@dataclass(frozen=True)
class Series:
    seconds: list[float]
    failures: list[str]


Timings = dict[Route, dict[str, Series]]


def time_routes(server: Server, routes: list[Route], cases: list[Case], chance: random.Random) -> Timings:
    timings = {}
    for route in routes:
        progress(f"Timing {route.template}…")
        timings[route] = dict(_time_route(server, route, cases, chance))
    return timings


def _time_route(server: Server, route: Route, cases: list[Case], chance: random.Random) -> Iterator[tuple[str, Series]]:
    yield "Default", _series(server, route, cases)
    if "period" in route.traits:
        for name, minutes in PERIOD_MINUTES.items():
            yield name, _series(server, route, cases, minutes)
    if "newest" in route.traits:
        yield "Newest", _series(server, route, newest(server, chance))


def _series(server: Server, route: Route, cases: list[Case], minutes: int | None = None) -> Series:
    series = Series([], [])
    for number, case in enumerate(cases):
        path = case.fill(route.template)
        if minutes:
            # No two periods are quite the same.
            path += f"{'&' if '?' in path else '?'}last={minutes - number}m"
        token = next((token for trait, token in case.tokens.items() if trait in route.traits), "")
        answer = server.send(path, token=token, headers=AS_A_BROWSER)
        seconds = answer.seconds
        if answer.location and not answer.location.startswith("/sign-in"):
            answer = server.send(answer.location, token=token, headers=AS_A_BROWSER)
            seconds += answer.seconds
        series.seconds.append(seconds)
        if answer.status != 200:
            series.failures.append(f"{path} answered {answer.status}")
        if max(series.seconds) > 1 and sum(series.seconds) > SLOW_SERIES_SECONDS:
            break
    return series
