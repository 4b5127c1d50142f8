"""The size of the tables and indexes straight after an import."""

from dataclasses import dataclass

from bench.headroom import empty_headroom
from bench.report import figure, heading, paragraph, progress, table
from bench.settings import Settings
from bench.traffic import BUSY_SCALES, simulated

# A table that never reaches this share of the whole is counted among the rest.
NOTABLE_SHARE = 0.01


@dataclass(frozen=True)
class Footprint:
    traffic: str
    minutes: int
    events: int
    hits: int
    tables: dict[str, int]
    index_bytes: int

    def per_event(self, *tables: str) -> float:
        return sum(self.tables[name] for name in tables) / self.events

    def share(self, table: str) -> float:
        return self.tables[table] / sum(self.tables.values())


def run(settings: Settings) -> None:
    footprints = [
        _measure(settings, preset, scale, minutes)
        for preset, busy in BUSY_SCALES.items()
        for scale, minutes in settings.sized(full=[(1, 360), (20, 30), (busy, 60)], small=[(1, 120), (4, 60)])
    ]
    heading("Storage")
    table(
        ["Traffic", "Events a minute", "Hits", "Bytes an event, in blocks", "In indexes", "In all", "Bytes a hit"],
        map(_summary, footprints),
    )

    first = footprints[0]
    names = sorted(first.tables, key=first.per_event, reverse=True)
    notable = [name for name in names if any(each.share(name) >= NOTABLE_SHARE for each in footprints)]
    groups = {f"`{name}`": [name] for name in notable} | {"The rest": [name for name in names if name not in notable]}
    paragraph("Bytes an event by table, with its indexes:")
    table(
        ["Table", *(each.traffic for each in footprints)],
        ([label, *(f"{each.per_event(*group):.1f}" for each in footprints)] for label, group in groups.items()),
    )


def _measure(settings: Settings, preset: str, scale: int, minutes: int) -> Footprint:
    traffic = f"`{preset}` ×{scale}, {minutes} min"
    progress(f"Storing {traffic}…")
    with empty_headroom(settings, preset) as headroom:
        headroom.import_log(simulated(settings, preset, scale, minutes))
        events, hits = headroom.totals()
        sizes = headroom.database.table_sizes()
    tables = {name: rows + indexes for name, (rows, indexes) in sizes.items()}
    return Footprint(traffic, minutes, events, hits, tables, sum(indexes for _, indexes in sizes.values()))


def _summary(footprint: Footprint) -> list[str]:
    return [
        footprint.traffic,
        figure(footprint.events / footprint.minutes),
        f"{footprint.hits / footprint.events:.1%}",
        figure(footprint.per_event("blocks")),
        figure(footprint.index_bytes / footprint.events),
        figure(footprint.per_event(*footprint.tables)),
        figure(footprint.tables["hit_parts"] / footprint.hits),
    ]
