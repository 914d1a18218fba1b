"""Runs tasks: claim, compute, save. The local pool and Celery call the same code."""


class PoolError(RuntimeError):
    """The local pool's processes cannot start. It is here so that a front need not load them."""
