import argparse
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import machine
from bench.cargo import release_build
from bench.parts import busy_pages, examples, explain, formats, ingest, live, pages, peers, quiet, scaling, storage
from bench.report import BenchError, paragraph
from bench.settings import Settings

PARTS: dict[str, Callable[[Settings], None]] = {
    "peers": peers.run,
    "explain": explain.run,
    "ingest": ingest.run,
    "live": live.run,
    "formats": formats.run,
    "storage": storage.run,
    "quiet": quiet.run,
    "pages": pages.run,
    "busy-pages": busy_pages.run,
    "scaling": scaling.run,
    "planner": examples.run_planner,
    "what-if": examples.run_what_if,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Measures Headroom, and prints Markdown.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--small", action="store_true", help="use small inputs, to try the benchmark itself")
    parser.add_argument("--runs", type=int, metavar="N", help="take medians of so many runs: 5, or 1 with --small")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="seeds the traffic and the pages' requests")
    parser.add_argument("--headroom", type=Path, metavar="PATH", help="a binary to use in place of a release build")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the database of `pages` here, and reuse it")
    parser.add_argument("--routes", default="", metavar="REGEX", help="time only the routes that match")
    parser.add_argument("--port", type=int, default=3900, metavar="N", help="the loopback port to serve on")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"no such part: {', '.join(unknown)}")
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    binary = (arguments.headroom or release_build()).resolve()
    for index, part in enumerate(arguments.parts or PARTS):
        with tempfile.TemporaryDirectory(prefix="headroom-bench-") as scratch:
            # Postgres may be running as another user.
            Path(scratch).chmod(0o711)
            settings = Settings(
                binary=binary,
                scratch=Path(scratch),
                is_small=arguments.small,
                runs=arguments.runs or (1 if arguments.small else 5),
                seed=arguments.seed,
                port=arguments.port,
                keep=arguments.keep and arguments.keep.resolve(),
                routes=arguments.routes,
            )
            if index == 0:
                paragraph(machine.describe(settings))
            PARTS[part](settings)


if __name__ == "__main__":
    # Unwinding is what stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
