"""The parts that time a library from Rust. They have one size, and build from source whatever `--headroom` says."""

from bench.cargo import cargo
from bench.report import heading, paragraph
from bench.settings import Settings


def run_planner(_: Settings) -> None:
    _run_example("Planner", "headroom-simulate", "plan_speed")


def run_what_if(_: Settings) -> None:
    _run_example("What-if", "headroom-pipeline", "what_if_speed")


def _run_example(title: str, package: str, example: str) -> None:
    printed = cargo("run", "--package", package, "--example", example)
    heading(title)
    paragraph(f"```\n{printed}\n```")
