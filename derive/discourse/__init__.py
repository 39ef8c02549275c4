"""From sentences to assertions."""
