"""Other databases, given as much of an import's job as SQL can do."""
