"""Posts as fast as the server answers. Requests are built beforehand, since the client shares the server's cores."""

import asyncio
import gzip
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import cast

import uvloop

from bench.report import BenchError
from bench.server import HOST, PATIENCE_SECONDS, Server
from bench.traffic import Log

BATCH_EVENTS = 1000
BATCH_CONNECTIONS = 8
RETRY_SECONDS = 0.1


@dataclass
class Burst:
    latencies: list[float] = field(default_factory=list)
    retries: int = 0
    seconds: float = 0
    seconds_to_analysed: float = 0
    client_cpu_seconds: float = 0


def batches(log: Log) -> Iterator[bytes]:
    with log.path.open("rb") as lines:
        while batch := b"".join(islice(lines, BATCH_EVENTS)):
            yield batch


def gzip_batches(log: Log) -> Iterator[bytes]:
    return (gzip.compress(batch, compresslevel=6) for batch in batches(log))


def post_all(
    server: Server,
    bodies: Iterable[bytes],
    events: int,
    connections: int = BATCH_CONNECTIONS,
    encoding: str = "identity",
    path: str = "/ingest/verify",
) -> Burst:
    head = (
        f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {server.ingest_token}\r\n"
        f"Content-Encoding: {encoding}\r\n"
    ).encode()
    requests = deque(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body) for body in bodies)
    burst = Burst()

    async def use_connection() -> None:
        loop = asyncio.get_running_loop()
        transport, sender = await loop.create_connection(lambda: _Sender(requests, burst), HOST, server.port)
        try:
            await asyncio.wait_for(sender.done, PATIENCE_SECONDS)
        finally:
            transport.close()

    async def use_all() -> None:
        await asyncio.gather(*(use_connection() for _ in range(connections)))

    started, cpu_before = time.perf_counter(), time.process_time()
    uvloop.run(use_all())
    burst.seconds, burst.client_cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_before
    server.wait_until_analysed(events)
    burst.seconds_to_analysed = time.perf_counter() - started
    return burst


class _Sender(asyncio.Protocol):
    """One keep-alive connection, with one request in flight."""

    def __init__(self, requests: deque[bytes], burst: Burst) -> None:
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._requests, self._burst = requests, burst
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._send_next()

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, blank_line, body = self._received.partition(b"\r\n\r\n")
        if not blank_line or len(body) < int(head.partition(b"content-length: ")[2].partition(b"\r")[0]):
            return
        self._received = b""
        if head.startswith(b"HTTP/1.1 200"):
            self._burst.latencies.append(time.perf_counter() - self._sent_at)
            self._send_next()
        elif head.startswith(b"HTTP/1.1 503"):
            self._burst.retries += 1
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self._transport.write, self._request)
        else:
            self.done.set_exception(BenchError(f"a post was answered {head[:12]!r}: {body[:300]!r}"))

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.done.done():
            self.done.set_exception(BenchError(f"the server closed a connection: {exc}"))

    def _send_next(self) -> None:
        if not self._requests:
            self.done.set_result(None)
            return
        self._request, self._sent_at = self._requests.popleft(), time.perf_counter()
        self._transport.write(self._request)
