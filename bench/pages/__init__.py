"""Times every page against a long history."""
