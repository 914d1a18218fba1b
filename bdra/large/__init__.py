"""Fits on files too large to load: passes over shards, whose outputs add up."""
