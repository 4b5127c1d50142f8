"""Posts events to a server on loopback."""
