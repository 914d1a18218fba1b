"""Run a sweep from Python."""

import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from bdra_db import status
from bdra_scheduler import metrics, store, submission
from bdra_scheduler import sweep as sweeps
from bdra_scheduler.cli.terminal import progress_bar
from bdra_scheduler.report import files, frames
from bdra_scheduler.report.content import Report


def run_sweep(
    sweep: str | os.PathLike[str] | dict[str, Any],
    *,
    jobs: int | None = None,
    metric: str = "error",
    out: str | os.PathLike[str] | None = None,
) -> dict[str, pd.DataFrame]:
    """Run or resume a sweep as ``bdra run`` does, under the same ``BDRA_`` settings.

    Parameters
    ----------
    sweep : path, str or dict
        A sweep file, the name of a built-in study, or what a sweep file would hold.
    jobs : int or None
        Local processes. None is one per core.
    metric : {"error", "balanced-error", "macro-f1", "auc"}
    out : path or None
        A folder to write the HTML report, figures and tables in.

    Returns
    -------
    dict of DataFrame
        ``methods``, ``pairs``, ``across``, ``configs`` and ``features``. The report's warnings,
        and any failure, are given as Python warnings.
    """
    chosen = metrics.find(metric)
    if isinstance(sweep, dict):
        planned = sweeps.build({"name": "sweep"} | sweep, Path.cwd())
    else:
        planned = sweeps.load(Path(sweep))
    plan, runner = planned.plan, store.runner(jobs, planned.plan)
    new = submission.as_job(plan, planned.data, accelerated=runner.accelerated)
    with runner.start(new) as running, progress_bar(lambda: plan.name) as show:
        running.wait(show)
    report = Report.of(runner.db, plan, chosen)
    failed = [each for each in status.failures(runner.db, running.job.id) if each.final]
    causes = [f"The task {each.label!r} failed:\n{each.cause}" for each in failed[:1]]
    for text in filter(None, [report.missing, *causes, *report.warnings]):
        warnings.warn(text, stacklevel=2)
    if out is not None:
        files.write(report, Path(out))
    return frames.as_frames(report)
