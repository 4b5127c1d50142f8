"""Every page and API call over one busy hour, straight after its import and before Postgres has statistics on it."""

import random
from datetime import timedelta

from bench.headroom import Headroom
from bench.pages.cases import discover
from bench.pages.history import fill
from bench.pages.report import print_timings, require_no_failures
from bench.pages.routes import routes_matching
from bench.pages.timing import time_routes
from bench.postgres import empty_postgres
from bench.report import heading
from bench.server import serving
from bench.settings import Settings
from bench.traffic import BUSY_SCALES


def run(settings: Settings) -> None:
    routes, chance = routes_matching(settings.routes), random.Random(settings.seed)
    heading("Pages of a busy hour")
    with empty_postgres(settings.scratch) as database:
        headroom = Headroom(settings.binary, database)
        fill(settings, headroom, "--scale", settings.sized(full=BUSY_SCALES["verify"], small=4))
        with serving(settings, headroom) as server:
            timings = time_routes(server, routes, discover(server, headroom, timedelta(hours=1), chance), chance)
            print_timings(f"{server.status()['events']:,} `verify` events, straight after their import.", timings)
    require_no_failures(timings)
