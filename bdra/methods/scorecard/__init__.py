"""The scorecard: rows that each give points, whose total gives the probability."""
