"""The exit statuses."""

DONE, INCOMPLETE, BAD_INPUT = 0, 1, 2
