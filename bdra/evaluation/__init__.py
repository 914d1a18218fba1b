"""From predictions to metrics, intervals and tests, and the checks of a table."""
