"""Typing the notation of analysis: derivatives, integrals, limits, optima and proportions."""
