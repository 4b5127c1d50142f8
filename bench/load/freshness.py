"""How long a posted event takes to show."""

import random
import time
from collections.abc import Iterator
from itertools import count

from bench.server import Server, wait_for


def probe_for(server: Server, seconds: float) -> Iterator[float]:
    """Gives each probe's time from its post to the end of an overview that shows it."""
    deadline = time.monotonic() + seconds
    for number in count():
        if time.monotonic() > deadline:
            return
        # A probe sent at once would always just miss an analysis.
        time.sleep(random.uniform(0, 2))
        yield _probe(server, f"probe-{number}")


def _probe(server: Server, name: str) -> float:
    started = time.time()
    # The overview lists every limit that a 429 names.
    event = {"ts": started, "id": name, "method": "POST", "path": "/v1/verify/init", "status": 429, "limit": name}
    server.json("/ingest/verify", event, server.ingest_token)
    # Polling the page itself would be a load of its own.
    wait_for(f"{name} among the hits", lambda: bool(server.json(f"/api/v1/verify/hits?id={name}")["items"]))
    wait_for(f"{name} on the overview", lambda: f"{name} ·".encode() in server.fetch("/apis/verify"))
    return time.time() - started
