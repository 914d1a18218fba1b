"""A labelled table: its target, its columns as numbers, its splits, and the catalogue."""
