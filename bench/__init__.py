"""Headroom's benchmark. `scripts/bench` runs it, and docs/performance.md has the method."""
