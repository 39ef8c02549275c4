"""Typing the notation of probability: moments, laws, events and densities."""
