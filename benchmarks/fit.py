"""The time of one ADRS fit on one core, beside a 100-tree random forest, and as tables grow."""

from benchmarks.measuring import fastest, print_table, run, use_cores

use_cores(1)

import statistics
import sys
from functools import partial

import numpy as np

from bdra import ADRSClassifier
from bdra.data import catalogue
from benchmarks.tables import with_a_diagonal, with_a_rule

SIZES = [(100_000, 20), (1_000_000, 20), (1000, 4000)]


def beside_the_forest():
    from sklearn.ensemble import RandomForestClassifier

    from bdra.data.encoding import Encoding

    times = {}
    for name in catalogue.UCI:
        data = catalogue.load(name)
        encoded = Encoding.of(data.features, as_in_papers=True)(data.features)
        labels = data.labels.cat.codes
        ours = partial(ADRSClassifier().fit, data.features, labels)
        times[name] = fastest([ours, partial(RandomForestClassifier().fit, encoded, labels)], 5)
    ratios = {name: theirs / ours for name, (ours, theirs) in times.items()}
    least = min(ratios, key=ratios.get)
    ours, theirs = 1000 * np.sum(list(times.values()), axis=0)
    print_table(
        ["ADRS, all 15 (ms)", "Forest (ms)", "Times as fast", "Geometric mean", "Lowest"],
        [
            [
                *(f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}"),
                f"{statistics.geometric_mean(ratios.values()):.1f}",
                f"{ratios[least]:.1f} ({least})",
            ]
        ],
    )


def one_size(n_rows, n_columns):
    x, y = with_a_rule(n_rows, n_columns)
    model = ADRSClassifier()
    [seconds] = fastest([partial(model.fit, x, y)], 3)
    print(f"{seconds:.2f}", ", ".join(model.selected_features_), sep="|", end="")


def many_moves():
    from sklearn.ensemble import HistGradientBoostingClassifier

    x, y = with_a_diagonal(100_000, 100)
    models = ADRSClassifier(), HistGradientBoostingClassifier(random_state=0)
    ours, theirs = fastest([partial(model.fit, x, y) for model in models], 2)
    print_table(
        ["ADRS on 100,000 rows by 100 (s)", "Histogram boosting (s)", "Times as fast"],
        [[f"{x:.1f}" for x in (ours, theirs, theirs / ours)]],
    )


if sys.argv[1:]:
    one_size(*map(int, sys.argv[1:]))
else:
    beside_the_forest()
    runs = {size: run([sys.executable, "-m", "benchmarks.fit", *size]) for size in SIZES}
    print_table(
        ["Rows by columns", "Seconds", "Kept", "Process with its data (MB)"],
        [
            [f"{rows:,} by {columns:,}", *done.output.split("|"), f"{done.megabytes:.0f}"]
            for (rows, columns), done in runs.items()
        ],
    )
    many_moves()
