"""Runs tasks: claim, compute, save. The local pool and Celery call the same code."""
