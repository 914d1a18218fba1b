"""A sweep's task: one data set and one preprocessor, some models, and a block of iterations."""

import platform
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import product
from typing import Any

from pydantic import BaseModel

from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.resampling import Resampling
from bdra.evaluation.trial import Outcome, Trial, outcomes
from bdra.methods.method import Shared
from bdra.methods.pipeline import Pipeline
from bdra_db import jobs
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import shared_device
from bdra_worker.outages import with_retries

KIND = "sweep"
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
_KEPT_CELLS = 25_000_000
_KEPT_TEXT_BYTES = 50_000_000


class SweepSpec(BaseModel):
    dataset: str
    """Its digest."""
    resampling: Resampling
    seed: int
    pipelines: dict[str, Pipeline]
    """By series. All have one preprocessor."""
    iterations: list[int]
    rows: int | None = None
    """The most that are learned from."""


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = SweepSpec.model_validate(claim.spec)
    keys = list(product(spec.iterations, spec.pipelines))
    rows: list[dict[str, Any]] = []

    def progress(share_of_next: float) -> None:
        report((len(rows) + share_of_next) / len(keys))

    progress(0)
    trials = (_trial(db, spec, i) for i in spec.iterations)
    done = outcomes(trials, list(spec.pipelines.values()), shared_device.device(), progress)
    for (iteration, series), outcome in zip(keys, done, strict=True):
        rows.append(_row(series, iteration, outcome))
        progress(0)
    return Completion(results=rows)


@lru_cache(maxsize=1)
def load_data(db: Database, digest: str) -> Dataset:
    return Dataset.from_parquet(with_retries(lambda: jobs.data(db, digest)))


_last_trial: dict[tuple[Any, ...], Trial] = {}


def _trial(db: Database, spec: SweepSpec, iteration: int) -> Trial:
    """Kept from one task to the next, which may be the same split at another level of PCA."""
    key = spec.dataset, spec.resampling, spec.seed, spec.rows, iteration
    if key not in _last_trial:
        _last_trial.clear()  # First, since a large data set has room for only one.
        data = load_data(db, spec.dataset)
        held_out = spec.resampling.held_out(data, spec.seed, iteration)
        _last_trial[key] = Trial(
            data,
            held_out,
            spec.seed,
            iteration,
            shared_device.device(),
            _remembered(key),
            spec.rows,
        )
        if data.features.size > _KEPT_CELLS or _text_bytes(data) > _KEPT_TEXT_BYTES:
            load_data.cache_clear()  # The trial has its own copy.
    return _last_trial[key]


def _text_bytes(data: Dataset) -> int:
    return sum(data.features[name].nbytes for name in Sources.of(data.features).texts)


@lru_cache(maxsize=200)
def _remembered(_: tuple[Any, ...]) -> Shared:
    return {}


def _row(series: str, iteration: int, outcome: Outcome) -> dict[str, Any]:
    predicted, scores = outcome.predictions.to_bytes()
    return vars(outcome.details) | {
        "series": series,
        "iteration": iteration,
        "n_train": outcome.n_train,
        "n_test": len(outcome.predictions),
        "error": outcome.error,
        "n_features": outcome.n_features,
        "preprocess_seconds": outcome.preprocess_seconds,
        "train_seconds": outcome.train_seconds,
        "kept": outcome.kept,
        "predictions": predicted,
        "scores": scores,
        "version": _version(),
        "libraries": _libraries(outcome.details.backend),
    }


@cache
def _version() -> str:
    return version("bdra")


@cache
def _libraries(backend: str) -> str:
    names = (*_LIBRARIES, "torch") if backend == "torch" else _LIBRARIES
    return ", ".join([f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in names)])
