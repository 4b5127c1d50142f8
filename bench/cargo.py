import os
import subprocess
from pathlib import Path

from bench.report import require_equal
from bench.settings import REPOSITORY


def cargo(subcommand: str, *arguments: str) -> str:
    """Installs Rust only here, so that a run with `--headroom` needs none."""
    script = 'set -e; source scripts/setup.bash; need_rust; exec cargo "$@"'
    command = ["bash", "-c", script, "bash", subcommand, "--release", "--locked", *arguments]
    done = subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True)
    require_equal(f"the exit status of `cargo {subcommand}`", done.returncode, 0)
    return done.stdout.rstrip()


def release_build() -> Path:
    cargo("build")
    return REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "headroom"
