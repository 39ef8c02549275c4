"""LaTeX in (`reading`) and out (`writing`)."""
