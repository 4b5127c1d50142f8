from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Settings:
    binary: Path
    scratch: Path
    is_small: bool
    runs: int
    seed: int
    port: int
    keep: Path | None
    routes: str

    def sized(self, *, full: T, small: T) -> T:
        return small if self.is_small else full
