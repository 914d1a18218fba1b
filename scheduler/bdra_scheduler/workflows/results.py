"""What a sweep has stored so far: judged, or row by row."""

from collections.abc import Iterator
from contextlib import closing

import pandas as pd

from bdra_db import jobs
from bdra_scheduler.analysis import export, findings
from bdra_scheduler.analysis.findings import Findings, Judging
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.connection import connect


def report(name: str, judging: Judging) -> Findings:
    with closing(connect()) as db:
        return findings.find(db, submission.plan_of(jobs.get(db, name)), judging)


def rows(name: str, *, predictions: bool) -> Iterator[pd.DataFrame]:
    with closing(connect()) as db:
        plan = submission.plan_of(jobs.get(db, name))
        yield from (export.predictions if predictions else export.results)(db, plan)
