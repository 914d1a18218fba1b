"""The ways to learn from a table, each behind the protocol in `method`."""
