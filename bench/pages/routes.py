import re
from dataclasses import dataclass
from pathlib import Path

from bench.report import BenchError
from bench.settings import REPOSITORY


@dataclass(frozen=True)
class Route:
    template: str
    traits: frozenset[str]

    @property
    def label(self) -> str:
        """A long query is cut to its parameters' names."""
        return f"`{re.sub('=[^&]*', '', self.template) if '&' in self.template else self.template}`"


def routes_matching(pattern: str) -> list[Route]:
    routes = [Route(template, frozenset(traits)) for template, *traits in _rows(Path(__file__).with_suffix(".txt"))]
    known = {_shape(route.template) for route in routes}
    served = (path for method, path, *_ in _rows(REPOSITORY / "tests/access/routes.txt") if method == "GET")
    if missing := [path for path in served if _shape(path) not in known]:
        raise BenchError(f"bench/pages/routes.txt lacks {', '.join(missing)}")
    return [route for route in routes if "skip" not in route.traits and re.search(pattern, route.template)]


def _rows(file: Path) -> list[list[str]]:
    return [line.split() for line in file.read_text().splitlines() if line and not line.startswith("#")]


def _shape(template: str) -> str:
    return re.sub(r"\{\w+\}|messaging", "*", template.partition("?")[0])
