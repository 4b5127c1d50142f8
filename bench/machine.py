import os
from importlib.metadata import version

from bench.postgres import program
from bench.process import CORES, output_of, proc_bytes, proc_field
from bench.settings import Settings


def describe(settings: Settings) -> str:
    processor = proc_field("cpuinfo", "model name") or os.uname().machine
    versions = [
        output_of([settings.binary, "--version"]),
        f"Postgres {output_of([program('postgres'), '--version']).split()[2]}",
        f"ClickHouse {version('chdb-core')} (`chdb`)",
        f"DuckDB {version('duckdb')}",
        output_of(["goaccess", "--version"]).splitlines()[0].replace(" - ", " ").rstrip("."),
    ]
    return (
        f"{CORES} cores of {processor}, {proc_bytes('meminfo', 'MemTotal') / 2**30:.0f} GiB, "
        f"Linux {os.uname().release}. {', '.join(versions)}. "
        f"Seed {settings.seed}, runs {settings.runs}{', small inputs' if settings.is_small else ''}."
    )
