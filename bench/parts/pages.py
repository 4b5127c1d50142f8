"""Every page and API call over a long history, first at rest and then under steady load."""

import random
from datetime import timedelta

from bench.load.steady import steady_load
from bench.pages.cases import all_tenants, discover
from bench.pages.first_view import transferred_bytes
from bench.pages.history import History, disposable, history
from bench.pages.report import print_timings, require_no_failures
from bench.pages.routes import routes_matching
from bench.pages.timing import time_routes
from bench.report import figure, heading, megabytes, paragraph, table
from bench.server import Server, serving
from bench.settings import Settings


def run(settings: Settings) -> None:
    routes, chance = routes_matching(settings.routes), random.Random(settings.seed)
    heading("Pages")
    with history(settings) as stored:
        with serving(settings, stored.headroom) as server:
            _describe(server, stored)
            cases = discover(server, stored.headroom, timedelta(days=stored.days), chance)
            at_rest = time_routes(server, routes, cases, chance)
        print_timings("At rest.", at_rest)
        with (
            disposable(settings, stored.headroom) as headroom,
            serving(settings, headroom) as server,
            steady_load(settings, server) as load,
        ):
            under_load = time_routes(server, routes, cases, chance)
        print_timings(load.describe(), under_load)
    require_no_failures(at_rest, under_load)


def _describe(server: Server, stored: History) -> None:
    status, cost = server.status(), stored.import_cost
    paragraph(
        f"{status['events']:,} `verify` events and {status['hits']:,} hits, over {stored.days} days and "
        f"{len(all_tenants(stored.headroom)):,} tenants, in {megabytes(stored.headroom.database.size())}. "
        f"Piped from `simulate`{' in an earlier run' if stored.was_reused else ''}, their import took "
        f"{figure(cost.seconds)} s and {megabytes(cost.peak_bytes)}."
    )
    sizes = transferred_bytes(server)
    sizes["In all"] = sum(sizes.values())
    table(["First view", *sizes], [["kB, compressed", *(figure(size / 1000) for size in sizes.values())]])
