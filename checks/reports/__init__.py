"""Verdicts for people and for programs: text, JSON, GitHub annotations and HTML."""
