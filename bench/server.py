"""`headroom serve`, on loopback."""

import http.client
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from bench.headroom import Headroom, empty_headroom
from bench.process import proc_bytes
from bench.report import BenchError, require_equal
from bench.settings import Settings

HOST = "127.0.0.1"
PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    seconds: float
    location: str


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    admin_token: str
    ingest_token: str

    def send(
        self, path: str, body: bytes | None = None, token: str = "", headers: Mapping[str, str] | None = None
    ) -> Answer:
        """The time runs from the first byte of the request to the last of the answer."""
        all_headers = {"Authorization": f"Bearer {token or self.admin_token}", **(headers or {})}
        with closing(http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
            connection.connect()
            started = time.perf_counter()
            connection.request("GET" if body is None else "POST", path, body, all_headers)
            response = connection.getresponse()
            received = response.read()
            return Answer(response.status, received, time.perf_counter() - started, response.getheader("Location", ""))

    def fetch(
        self, path: str, body: bytes | None = None, token: str = "", headers: Mapping[str, str] | None = None
    ) -> bytes:
        answer = self.send(path, body, token, headers)
        if answer.status >= 300:
            raise BenchError(f"{path} answered {answer.status}: {answer.body[:300]!r}")
        return answer.body

    def json(self, path: str, posted: object = None, token: str = "") -> Any:
        body = None if posted is None else json.dumps(posted).encode()
        return json.loads(self.fetch(path, body, token, {"Content-Type": "application/json"}))

    def status(self) -> Any:
        return self.json("/api/v1/verify/status")

    def wait_until_analysed(self, events: int) -> None:
        wait_for("the analysis", lambda: self.status()["pending_minutes"] == 0)
        require_equal("events analysed", self.status()["events"], events)

    def resident_bytes(self) -> int:
        return proc_bytes(f"{self.pid}/status", "VmRSS")

    def peak_bytes(self) -> int:
        return proc_bytes(f"{self.pid}/status", "VmHWM")


def wait_for(what: str, is_ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_ready():
        if time.monotonic() > deadline:
            raise BenchError(f"gave up waiting for {what}")
        time.sleep(0.05)


@contextmanager
def serving(settings: Settings, headroom: Headroom) -> Iterator[Server]:
    admin_token = headroom.run("token", "create", "--role", "admin")
    ingest_token = headroom.run("token", "create", "--role", "ingest", "--api", "verify")
    command = [str(headroom.binary), "serve", "--listen", f"{HOST}:{settings.port}"]
    environment = {"HEADROOM_LOG": "warn", **headroom.environment}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            # It prints only once it has the port, so no load can reach some other program that had it first.
            if not (process.stdout and process.stdout.readline()):
                raise BenchError(f"`headroom serve` did not start on port {settings.port}")
            server = Server(process.pid, settings.port, admin_token, ingest_token)
            wait_for("the server", lambda: server.send("/readyz").status == 200)
            yield server
        finally:
            process.terminate()


@contextmanager
def new_server(settings: Settings) -> Iterator[Server]:
    with empty_headroom(settings, "verify") as headroom, serving(settings, headroom) as server:
        os.sync()
        yield server
