"""Each module's `run` measures one thing and prints its tables."""
