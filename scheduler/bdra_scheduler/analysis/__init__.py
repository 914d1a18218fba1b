"""From stored results to estimates, tests, cautions and a verdict."""
