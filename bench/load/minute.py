"""One minute of very busy `verify` traffic, to be posted again and again.

Simulating it live would take the server's CPU. Every limit of `verify` starts afresh each minute, so a repeated minute
still obeys the policy.
"""

import math
import re
from collections import defaultdict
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
# Journeys that start in the minute, and those that it takes over from the one before.
NEW, CONTINUED = b"vf_", b"vc_"
JOURNEY = re.compile(NEW + b"[0-9a-f]+")
START = re.compile(b'"tenant":"([^"]+)","journey":"(%s)".*/init"' % JOURNEY.pattern)
FINISH = re.compile(b'"status":200,.*"journey":"(%s)".*/submit"' % JOURNEY.pattern)


@dataclass(frozen=True)
class BusyMinute:
    slices: list[bytes]

    def batch(self, slot: int) -> bytes:
        """The events of the `slot`th slice since 1970, with journeys and users that are new in each minute."""
        minute, index = divmod(slot, SLICES)
        stamp = datetime.fromtimestamp(minute * 60, UTC).strftime('"ts":"%Y-%m-%dT%H:%M:').encode()
        batch = self.slices[index].replace(STAMP, stamp).replace(NEW, b"vf%02x" % (minute % 256))
        batch = batch.replace(CONTINUED, b"vf%02x" % ((minute - 1) % 256))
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
        lines = source.readlines()
    warm_up = b"".join(line for line in lines if STAMP not in line)
    events = _looped(warm_up, b"".join(line for line in lines if STAMP in line))
    if copy:
        events = events.replace(b'"tenant":"', b'"tenant":"copy%d-' % copy)
        for octet in SERVER_OCTETS:
            events = _moved(events, octet, by=copy)
    return events.splitlines(keepends=True)


def _looped(warm_up: bytes, events: bytes) -> bytes:
    """Has each journey that is under way as the minute starts go on from one that its tenant leaves unfinished."""
    finished, unfinished = set(FINISH.findall(events)), defaultdict(list)
    for tenant, journey in START.findall(events):
        if journey not in finished:
            unfinished[tenant].append(journey.replace(NEW, CONTINUED))
    present = set(JOURNEY.findall(events))
    under_way = ((tenant, journey) for tenant, journey in START.findall(warm_up) if journey in present)
    names = {journey: unfinished[tenant].pop() for tenant, journey in under_way if unfinished[tenant]}
    return JOURNEY.sub(lambda journey: names.get(journey[0], journey[0]), events)


def _moved(events: bytes, first_octet: int, by: int) -> bytes:
    return events.replace(b'"ip":"%d.' % first_octet, b'"ip":"%d.' % (first_octet + by))
