"""The study `selectors`, testing only the comparisons with ADRS. Its results stay in bdra.db."""

import warnings

import numpy as np

from bdra.evaluation.statistics import holm
from bdra_scheduler import run_sweep
from benchmarks.measuring import print_table

with warnings.catch_warnings(action="ignore"):
    frames = run_sweep("selectors")
methods, across = frames["methods"], frames["across"].set_index(["a", "b"])
errors = 100 * methods.pivot_table("error", "dataset", ["model", "preprocessor"], sort=False)
features = methods.groupby(["model", "preprocessor"])["n_features"].mean()
rivals = [(model, rival) for model, rival in errors if rival != "adrs"]
plain = [across["p"][f"adrs+{model}", f"{rival}+{model}"] for model, rival in rivals]
corrected = dict(zip(rivals, holm(plain), strict=True))


def row(model, name):
    cells = [f"`{name}`", f"{features[model, name]:.1f}", f"{errors[model, name].mean():.1f}"]
    if name == "adrs":
        return [*cells, "", ""]
    signs = np.sign((errors[model, name] - errors[model, "adrs"]).round(9))
    return [*cells, f"{(signs > 0).sum()}, {(signs < 0).sum()}", f"{corrected[model, name]:.3f}"]


for model in methods["model"].unique():
    print_table(
        [f"Before `{model}`", "Features", "Mean error", "Sets where ADRS is lower, higher", "p"],
        [row(model, name) for name in methods["preprocessor"].unique()],
    )
