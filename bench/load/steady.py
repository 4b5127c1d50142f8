"""Posts present-day traffic at the pace of the clock, in twenty batches a second."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench.load.minute import SLICES, BusyMinute, busy_minute
from bench.report import BenchError, figure, milliseconds, percentile, progress
from bench.server import Server, wait_for
from bench.settings import Settings

SENDERS = 4
# A post marks its minute and the next two, and the two before may be waiting for their links.
LIVE_MINUTES = 5
SLOT_SECONDS = 60 / SLICES


@dataclass(frozen=True)
class Post:
    events: int
    refusals: int
    # From the end of its slice of time to its commit.
    delay_seconds: float
    retries: int


@dataclass
class SteadyLoad:
    posts: list[Post] = field(default_factory=list)
    posts_to_catch_up: int = 0
    seconds: float = 0

    @property
    def events(self) -> int:
        return sum(post.events for post in self.posts)

    def describe(self) -> str:
        posts = self.posts[self.posts_to_catch_up :]
        events = sum(post.events for post in posts)
        return (
            f"{figure(events / self.seconds)} events a second were posted for {self.seconds:.0f} s, "
            f"{sum(post.refusals for post in posts) / events:.1%} of them 429s. A batch was committed within "
            f"{milliseconds(percentile((post.delay_seconds for post in posts), 99))} ms of its time at p99, "
            f"and {sum(post.retries for post in posts)} were answered 503 and sent again."
        )


@contextmanager
def steady_load(settings: Settings, server: Server, earlier_minutes: int = 0) -> Iterator[SteadyLoad]:
    """`earlier_minutes` of the same traffic are posted first, as fast as the server takes them."""
    progress("Preparing live traffic…")
    minute = busy_minute(settings, settings.sized(full=20_000, small=2_000))
    load, stop = SteadyLoad(), threading.Event()
    # The minute is sent from its start, or its counters would seem to fill too early.
    first_slot = (int(time.time() // 60) - earlier_minutes) * SLICES

    def send_from(slot: int) -> None:
        while not stop.wait((slot + 1) * SLOT_SECONDS - time.time()):
            load.posts.append(_post(server, minute, slot))
            slot += SENDERS

    with ThreadPoolExecutor(SENDERS) as threads:
        senders = [threads.submit(send_from, first_slot + offset) for offset in range(SENDERS)]

        def has_caught_up() -> bool:
            is_level = (first_slot + len(load.posts)) * SLOT_SECONDS > time.time() - 0.5
            return is_level or any(sender.done() for sender in senders)

        try:
            wait_for("the posts to catch up with the clock", has_caught_up)
            wait_for("the analysis to catch up", lambda: server.status()["pending_minutes"] <= LIVE_MINUTES)
            # An analysis also reads the minute before, so the load is not at its full cost until there is one.
            time.sleep(settings.sized(full=60, small=1))
            load.posts_to_catch_up, started = len(load.posts), time.perf_counter()
            yield load
            # However little was timed, the rate needs some posts to be measured by.
            time.sleep(1)
            load.seconds = time.perf_counter() - started
        finally:
            stop.set()
    for sender in senders:
        sender.result()


def _post(server: Server, minute: BusyMinute, slot: int) -> Post:
    batch, retries = minute.batch(slot), -1

    def is_accepted() -> bool:
        nonlocal retries
        retries += 1
        answer = server.send("/ingest/verify", batch, server.ingest_token)
        if answer.status not in (200, 503):
            raise BenchError(f"a post was answered {answer.status}: {answer.body[:300]!r}")
        return answer.status == 200

    wait_for("a post to be accepted", is_accepted)
    return Post(batch.count(b"\n"), batch.count(b'"status":429'), time.time() - (slot + 1) * SLOT_SECONDS, retries)
