"""Real things to ask for. Each request to a route takes another case, so that no cache answers for the last."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote, urlencode

from bench.headroom import Headroom
from bench.report import BenchError
from bench.server import Server, wait_for
from bench.sql_files import sql

CASES = 20
BUSY_TENANTS = 10
LAUNCH_SIZES = (24, 40, 60, 100, 200)
API = "/api/v1/verify"


@dataclass(frozen=True)
class Case:
    values: dict[str, object]
    # By the trait of the routes that need them.
    tokens: dict[str, str]

    def fill(self, template: str) -> str:
        return template.format_map({name: quote(str(value), safe="") for name, value in self.values.items()})


def all_tenants(headroom: Headroom) -> list[str]:
    return [tenant for (tenant,) in headroom.database.query(sql("pages/tenants"))]


def discover(server: Server, headroom: Headroom, span: timedelta, chance: random.Random) -> list[Case]:
    """Hits come from all over the history. Every other tenant is among the busiest, and the rest are any at all."""
    busy = [each["tenant"] for each in server.json(f"{API}/tenants?last=24h")["items"][:BUSY_TENANTS]]
    tenants, launches, what_if = all_tenants(headroom), _launches(server, busy), _what_if(server)
    conflicts = server.json("/api/v1/messaging/hits?kind=idempotency_conflict&page_size=1000")["items"]
    cases = []
    for number in range(CASES):
        tenant = chance.choice(tenants) if number % 2 else busy[number // 2 % len(busy)]
        before = datetime.now(UTC) - span * chance.uniform(0, 0.95)
        hit, conflict = chance.choice(_hits_on_journeys(server, to=before.isoformat())), chance.choice(conflicts)
        owner = _owner_of(hit)
        tokens = {
            trait: headroom.run("token", "create", "--role", "tenant", "--api", "verify", "--tenant", name)
            for trait, name in {"tenant": tenant, "owner": owner}.items()
        }
        [own_hit] = server.json(f"{API}/hits?id={hit['id']}", token=tokens["owner"])["items"]
        values = {
            **_values_of(hit),
            **{"tenant": tenant, "owner": owner, "own_ref": own_hit["ref"]},
            **{"idempotency_key": conflict["idempotency_key"], "key": conflict["key"], "key_at": conflict["ts"]},
            **{"id": launches[number % len(launches)], "what_if": what_if, "users": chance.randrange(10, 1000)},
        }
        cases.append(Case(values, tokens))
    return cases


def newest(server: Server, chance: random.Random) -> list[Case]:
    return [Case(_values_of(hit), {}) for hit in chance.choices(_hits_on_journeys(server), k=CASES)]


def _hits_on_journeys(server: Server, **filters: str) -> list[Any]:
    # A busy minute can fill a page with hits that have no journey. Those on shared addresses mostly have one.
    for query in (filters, {**filters, "cause": "shared_ip"}, {"cause": "shared_ip"}):
        hits = server.json(f"{API}/hits?{urlencode({'page_size': 1000, **query})}")["items"]
        if found := [hit for hit in hits if hit["journey"] and hit["limit"] and _owner_of(hit)]:
            return found
    raise BenchError("no hit has a journey and a tenant")


def _owner_of(hit: Any) -> Any:
    return hit["tenant"] or hit["affected_tenant"]


def _values_of(hit: Any) -> dict[str, object]:
    same_names = {name: hit[name] for name in ("ref", "ip", "journey", "limit", "subject")}
    return {**same_names, "api": "verify", "request_id": hit["id"], "at": hit["ts"], "clock": hit["ts"][11:16]}


def _launches(server: Server, tenants: list[str]) -> list[int]:
    """None of them fits, so each has a brief."""
    if not server.json(f"{API}/launches")["items"]:
        starts_at = (datetime.now(UTC) + timedelta(days=7)).isoformat()
        for tenant, size in zip(tenants, LAUNCH_SIZES, strict=False):
            launch = {"tenant": tenant, "minutes": 30, "users_per_minute": size, "shared_fraction": 0.6}
            server.json(f"{API}/launches", {"name": f"Campaign {size}", "starts_at": starts_at, "launch": launch})
    return [launch["id"] for launch in server.json(f"{API}/launches")["items"]]


def _what_if(server: Server) -> int:
    started: int = server.json(f"{API}/what-ifs?last=24h", {"set": {"ip.max": 200}})["id"]
    wait_for("a what-if", lambda: server.json(f"{API}/what-ifs/{started}")["state"] not in ("queued", "running"))
    return started
