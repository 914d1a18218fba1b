"""What the local pool raises."""


class PoolError(RuntimeError):
    """The pool's processes cannot start."""
