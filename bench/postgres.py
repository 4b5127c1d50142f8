"""A Postgres with stock settings, so with `fsync` on, that listens only on a socket in its own folder."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from bench.process import Word, cpu_seconds_of_family, output_of
from bench.sql_files import sql

Row = tuple[Any, ...]


@dataclass(frozen=True)
class Database:
    folder: Path
    name: str = "postgres"

    @property
    def url(self) -> str:
        return f"postgres://headroom@localhost/{self.name}?host={self.folder}"

    def connect(self) -> psycopg.Connection[Row]:
        return psycopg.connect(host=str(self.folder), user="headroom", dbname=self.name, autocommit=True)

    def query(self, script: str) -> list[Row]:
        with self.connect() as connection:
            cursor = connection.execute(script)
            return cursor.fetchall() if cursor.description else []

    def table_sizes(self) -> dict[str, tuple[int, int]]:
        """The bytes of each durable table, and of its indexes."""
        return {name: (rows, indexes) for name, rows, indexes in self.query(sql("table_sizes"))}

    def size(self) -> int:
        return sum(map(sum, self.table_sizes().values()))

    def wal_bytes(self) -> int:
        """All that has been written to its log so far."""
        [(position,)] = self.query(sql("wal_position"))
        return int(position)

    def cpu_seconds(self) -> float:
        return cpu_seconds_of_family(int((self.folder / "postmaster.pid").read_text().split()[0]))


def program(name: str) -> Path:
    return Path(os.environ["POSTGRES_BIN"], name)


@contextmanager
def running_postgres(folder: Path) -> Iterator[Database]:
    if not (folder / "PG_VERSION").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if os.getuid() == 0:
            shutil.chown(folder, "nobody")
        _manage(folder, "initdb", "--username=headroom", "--auth=trust", "--encoding=UTF8", "--no-sync")
    _manage(folder, "pg_ctl", "start", "--log", folder / "log", "--options", f"-k {folder} -c listen_addresses=")
    try:
        yield Database(folder)
    finally:
        _manage(folder, "pg_ctl", "stop", "--mode=fast", "--timeout=600")


@contextmanager
def empty_postgres(scratch: Path) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder, running_postgres(Path(folder)) as database:
        yield database


def _manage(folder: Path, name: str, *arguments: Word) -> None:
    # Postgres refuses to run as root.
    as_owner = ["runuser", "-u", "nobody", "--"] if os.getuid() == 0 else []
    output_of(["env", "--chdir=/", *as_owner, program(name), "--pgdata", folder, *arguments])
