"""What a sweep has stored so far: judged, or row by row."""

from collections.abc import Iterator
from contextlib import closing

import pandas as pd

from bdra_db import jobs
from bdra_scheduler.analysis import export, findings
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.options import Options


def report(name: str, options: Options, *, typical_tables: bool = True) -> Findings:
    with closing(connect()) as db:
        plan = submission.plan_of(jobs.get(db, name))
        return findings.find(db, plan, options, typical_tables=typical_tables)


def rows(name: str, *, predictions: bool) -> Iterator[pd.DataFrame]:
    with closing(connect()) as db:
        plan = submission.plan_of(jobs.get(db, name))
        yield from (export.predictions if predictions else export.results)(db, plan)
