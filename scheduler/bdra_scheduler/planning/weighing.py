"""Take a data set's weights out of its features."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data import weights
from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra.reading.labelled import Labelled
from bdra.reading.names import find
from bdra_scheduler.wording import counted


def weighed(labelled: Labelled, data: Dataset, column: str | int) -> tuple[Labelled, Dataset]:
    """Rows of weight 0 are left out. The description no longer has the column, but tells of it."""
    name = find(column, labelled.columns)
    if name not in data.features:
        raise InputError(f"{name!r} is the target or the group. Name another column.")
    given, n_training = _checked(data.features[name]), len(data.labels) - data.fixed_test_rows
    used = given > 0
    if not used[:n_training].any() or (data.fixed_test_rows and not used[n_training:].any()):
        raise InputError(f"every row has 0 in {name!r}. Name another column.")
    data = replace(data, features=data.features.drop(columns=name), weights=given)
    if not used.all():
        data = data.take(np.flatnonzero(used)).with_own_classes()
        features, n_test = data.features.reset_index(drop=True), int(used[n_training:].sum())
        data = replace(data, features=features, fixed_test_rows=n_test)
        if len(data.classes) < 2:
            raise InputError(
                f"only the class {data.classes[0]!r} has rows above 0 in {name!r}. Check that "
                "column."
            )
    note = _meaning(
        name, given[used]
    ) + f" Left out {counted(int((~used).sum()), 'row')} of weight 0." * (not used.all())
    described = replace(
        labelled, features=labelled.features.drop(columns=name), notes=(*labelled.notes, note)
    )
    return described, data


def _checked(column: pd.Series) -> Floats:
    if column.dtype != np.float64:
        raise InputError(
            f"{column.name!r} holds categories, and a weight is a number. Name another column."
        )
    numbers = np.array(column)
    if len(faults := np.flatnonzero(~weights.is_weight(numbers))):
        found = "no value" if np.isnan(numbers[faults[0]]) else f"{numbers[faults[0]]:g}"
        raise InputError(
            f"{column.name!r} has {found} in labelled row {faults[0] + 1:,}. "
            "Every row needs a weight of 0 or more."
        )
    return numbers


def _meaning(name: str, given: Floats) -> str:
    if weights.are_counts(given):
        return (
            f"Took {name!r} as the number of cases in each row, {given.sum():,.0f} in all. If they "
            "are only relative, divide them by their sum."
        )
    return (
        f"Took {name!r} as relative weights. They tell as much as "
        f"{counted(round(weights.effective_rows(given)), 'row')} of equal weight would."
    )
