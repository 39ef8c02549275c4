"""A written step in its context: whether it holds, and if not, which assumption or edit would make it hold."""
