"""ADRS: quantise each feature into levels, drop the useless ones, and classify by one table."""
