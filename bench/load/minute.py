"""One minute of very busy `verify` traffic, to be posted again and again.

Simulating it live would take the server's CPU. Every limit of `verify` starts afresh each minute, so a repeated minute
still obeys the policy.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from bench.settings import Settings
from bench.traffic import simulation

SLICES = 1200
MAX_SCALE = 512
# The minute before it is simulated too, so that journeys are under way. Its share of 429s is about the hour's.
WARM_UP, STAMP = "2027-01-01T12:04:00Z", b'"ts":"2027-01-01T12:05:'
SERVER_OCTETS = (10, 198, 203)
USER_OCTET = 100


@dataclass(frozen=True)
class BusyMinute:
    slices: list[bytes]

    def batch(self, slot: int) -> bytes:
        """The events of the `slot`th slice since 1970, with journeys and users that are new in each minute."""
        minute, index = divmod(slot, SLICES)
        stamp = datetime.fromtimestamp(minute * 60, UTC).strftime('"ts":"%Y-%m-%dT%H:%M:').encode()
        batch = self.slices[index].replace(STAMP, stamp).replace(b"vf_", b"vf%02x" % (minute % 256))
        return _moved(batch, USER_OCTET, by=minute % 20)


def busy_minute(settings: Settings, events_a_second: int) -> BusyMinute:
    sample_scale = 50
    scale = 60 * events_a_second * sample_scale / len(_simulate(settings, sample_scale, copy=0))
    copies = math.ceil(scale / MAX_SCALE)
    slices = [bytearray() for _ in range(SLICES)]
    for copy in range(copies):
        for line in _simulate(settings, round(scale / copies), copy):
            seconds = float(line.partition(STAMP)[2].partition(b"Z")[0])
            slices[int(seconds * SLICES / 60)] += line
    return BusyMinute([bytes(each) for each in slices])


def _simulate(settings: Settings, scale: int, copy: int) -> list[bytes]:
    """One simulation cannot be busy enough, so each further copy gets tenants and servers of its own."""
    options = ["--scale", str(scale), "--minutes", "2", "--from", WARM_UP]
    with simulation(settings, "verify", *options, seed_offset=100 + copy) as source:
        events = b"".join(line for line in source if STAMP in line)
    if copy:
        events = events.replace(b'"tenant":"', b'"tenant":"copy%d-' % copy)
        for octet in SERVER_OCTETS:
            events = _moved(events, octet, by=copy)
    return events.splitlines(keepends=True)


def _moved(events: bytes, first_octet: int, by: int) -> bytes:
    return events.replace(b'"ip":"%d.' % first_octet, b'"ip":"%d.' % (first_octet + by))
