"""From a user's files to a verdict on each step of their mathematics."""
