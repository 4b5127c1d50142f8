"""The parts that time a library from Rust. They have one size, and build from source whatever `--headroom` says."""

from bench.process import output_of
from bench.report import heading, paragraph, progress
from bench.settings import REPOSITORY, Settings


def run_planner(_: Settings) -> None:
    _run_example("Planner", "headroom-simulate", "plan_speed")


def run_what_if(_: Settings) -> None:
    _run_example("What-if", "headroom-store", "what_if_speed")


def _run_example(title: str, package: str, example: str) -> None:
    progress(f"Building and running {example}…")
    cargo = ["cargo", "run", "--release", "--locked", "--manifest-path", str(REPOSITORY / "Cargo.toml")]
    printed = output_of([*cargo, "--package", package, "--example", example])
    heading(title)
    paragraph(f"```\n{printed}\n```")
