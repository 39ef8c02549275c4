"""Instances that satisfy hypotheses by construction."""
