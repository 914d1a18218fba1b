"""Measurements beside peers. Run one as ``python -m benchmarks.NAME``, on a quiet machine."""
