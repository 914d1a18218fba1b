"""A sweep's task: one data set and one preprocessor, some models, and a block of iterations."""

import platform
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import product
from typing import Any

from pydantic import BaseModel

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.evaluation.trial import Outcome, Trial
from bdra.experiment import block
from bdra.experiment.step import Step
from bdra.methods.inputs import Shared
from bdra_db import jobs
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import settings
from bdra_worker.outages import with_retries

KIND = "sweep"
PREDICTION_TYPE, SCORE_TYPE = "<u2", "<f4"
"""How a result stores a class number per test row, and a score per test row and class."""
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
_KEPT_CELLS = 25_000_000


class Spec(BaseModel):
    dataset: str
    """Its digest."""
    resampling: Resampling
    seed: int
    preprocessor: Step
    models: dict[str, Step]
    """By series."""
    iterations: list[int]


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = Spec.model_validate(claim.spec)
    keys = list(product(spec.iterations, spec.models))
    rows: list[dict[str, Any]] = []

    def progress(share_of_next: float) -> None:
        report((len(rows) + share_of_next) / len(keys))

    progress(0)
    trials = (_trial(db, spec.dataset, spec.resampling, spec.seed, i) for i in spec.iterations)
    models = list(spec.models.values())
    outcomes = block.outcomes(trials, spec.preprocessor, models, settings.device(), progress)
    for (iteration, series), outcome in zip(keys, outcomes, strict=True):
        rows.append(_row(series, iteration, outcome))
        progress(0)
    return Completion(results=rows)


@lru_cache(maxsize=1)
def load_data(db: Database, digest: str) -> Dataset:
    return Dataset.from_parquet(with_retries(lambda: jobs.data(db, digest)))


_last_trial: dict[tuple[Any, ...], Trial] = {}


def _trial(db: Database, digest: str, resampling: Resampling, seed: int, iteration: int) -> Trial:
    """Kept from one task to the next, which may be the same split at another level of PCA."""
    key = digest, resampling, seed, iteration
    if key not in _last_trial:
        _last_trial.clear()  # First, since a large data set has room for only one.
        data = load_data(db, digest)
        held_out = resampling.held_out(data, seed, iteration)
        _last_trial[key] = Trial(
            data, held_out, seed, iteration, settings.device(), _remembered(key)
        )
        if data.features.size > _KEPT_CELLS:
            load_data.cache_clear()  # The trial has its own copy.
    return _last_trial[key]


@lru_cache(maxsize=200)
def _remembered(_: tuple[Any, ...]) -> Shared:
    return {}


def _row(series: str, iteration: int, outcome: Outcome) -> dict[str, Any]:
    return vars(outcome) | {
        "series": series,
        "iteration": iteration,
        "n_test": len(outcome.predictions),
        "predictions": outcome.predictions.astype(PREDICTION_TYPE).tobytes(),
        "scores": outcome.scores.astype(SCORE_TYPE).tobytes(),
        "version": _version(),
        "libraries": _libraries(outcome.backend),
    }


@cache
def _version() -> str:
    return version("bdra")


@cache
def _libraries(backend: str) -> str:
    names = [*_LIBRARIES, *["torch"] * (backend == "torch")]
    return ", ".join([f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in names)])
