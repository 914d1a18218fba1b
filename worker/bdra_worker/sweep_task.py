"""A sweep's task: one data set and one preprocessor, some models, and a block of iterations."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import product
from typing import Any

from pydantic import BaseModel

from bdra.experiment.data import Data
from bdra.experiment.resampling import Resampling
from bdra.experiment.step import Step
from bdra.experiment.trial import Outcome, Trial, warm_up
from bdra_db import jobs
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker.outages import patiently

KIND = "sweep"
PREDICTION_TYPE, SCORE_TYPE = "<u2", "<f4"
"""How a result stores a class number per test row, and a score per test row and class."""


class Spec(BaseModel):
    dataset: str
    """Its digest."""
    resampling: Resampling
    seed: int
    preprocessor: Step
    models: dict[str, Step]
    """By series."""
    iterations: list[int]


def compute(db: Database, claim: Claim, report: Callable[[int, int], None]) -> Completion:
    spec = Spec.model_validate(claim.spec)
    total, rows = len(spec.iterations) * len(spec.models), []
    report(0, total)
    for model in spec.models.values():
        warm_up(spec.preprocessor, model)
    for iteration, (series, model) in product(spec.iterations, spec.models.items()):
        trial = _trial(db, spec.dataset, spec.resampling, spec.seed, iteration)
        rows.append(_row(series, iteration, trial.run(spec.preprocessor, model)))
        report(len(rows), total)
    return Completion(results=rows)


@lru_cache(maxsize=1)
def _data(db: Database, digest: str) -> Data:
    return Data.from_parquet(patiently(lambda: jobs.data(db, digest)))


@lru_cache(maxsize=1)
def _trial(db: Database, digest: str, resampling: Resampling, seed: int, iteration: int) -> Trial:
    """Kept from one task to the next, which may be the same split at another level of PCA."""
    data = _data(db, digest)
    return Trial(data, resampling.held_out(data, seed, iteration), seed, iteration)


def _row(series: str, iteration: int, outcome: Outcome) -> dict[str, Any]:
    return vars(outcome) | {
        "series": series,
        "iteration": iteration,
        "n_test": len(outcome.predictions),
        "predictions": outcome.predictions.astype(PREDICTION_TYPE).tobytes(),
        "scores": outcome.scores.astype(SCORE_TYPE).tobytes(),
        "version": _version(),
    }


@cache
def _version() -> str:
    return version("bdra")
