"""What a job that stops short raises."""


class IncompleteError(RuntimeError):
    """A job's tasks failed, or were cancelled."""
