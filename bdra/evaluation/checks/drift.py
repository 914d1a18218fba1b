"""A table whose later rows follow other rules than its earlier ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bdra.arrays import Ints, totals
from bdra.data.dataset import Dataset
from bdra.data.resampling import in_sample
from bdra.errors import InputError
from bdra.evaluation.checks import probing
from bdra.messages import Message, Option
from bdra.reading.schema import times

WORSE = 1.15
_MOST_COLUMNS = 4
_LEAST_ROWS = 50
_MANY_DATES = 20


def find(data: Dataset, dates: pd.DataFrame) -> list[Message]:
    """``dates`` are the columns that were left out as such, row for row."""
    taken = in_sample(0, len(dates), probing.ROWS / len(dates))
    columns = dates.reset_index(drop=True).iloc[taken, :_MOST_COLUMNS].items()
    return [*filter(None, (_tested(data, column.dropna()) for _, column in columns))]


def _tested(data: Dataset, dates: pd.Series) -> Message | None:
    """Whole dates are held out, or one that stands for a customer would seem to drift."""
    if len(dates) < 2 * _LEAST_ROWS:
        return None
    try:
        order = times.in_order(dates)
        later = times.latest(order)
    except InputError:
        return None
    part = probing.sample(replace(data.take(dates.index.to_numpy()), groups=order), len(order))
    earlier = part.take(np.flatnonzero(~later))
    if min(later.sum(), len(earlier)) < _LEAST_ROWS:
        return None
    folds = probing.folds(earlier)
    if not folds:
        return None
    for name, model in (("Logistic regression", probing.LOGISTIC), ("A forest", probing.FOREST)):
        ahead = probing.mistakes(part, [later], model)[later]
        among = probing.mistakes(earlier, folds, model)
        noise = np.sqrt(_variance(ahead, order[later]) + _variance(among, order[~later]))
        if ahead.mean() > max(WORSE * among.mean(), among.mean() + 3 * noise):
            return Message(
                f"The data changes with {dates.name!r}. {name} on the earlier rows has about "
                f"{among.mean():.0%} error among those, but {ahead.mean():.0%} on the latest "
                "quarter. Random splits hide that. To predict the future, give ",
                Option("time", dates.name),
                ".",
                kind="drift",
                columns=[dates.name],
            )
    return None


def _variance(wrong: probing.Mask, dates: Ints) -> float:
    """Return the error's variance. With enough dates to tell, rows of one are not independent."""
    deviations = wrong - wrong.mean()
    by_date = totals(dates, deviations) if len(np.unique(dates)) >= _MANY_DATES else deviations
    return float(max(by_date @ by_date, deviations @ deviations) / len(wrong) ** 2)
