"""Tables and sweep files that tests make for themselves."""

from pathlib import Path

import numpy as np
import pandas as pd


def students(n=200, seed=0, noise=0.05):
    """A student passes with 5 hours or more, or as a tutor or TA."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "hours": random.uniform(0, 10, n).round(1),
            "activity": random.choice(["Club", "None", "TA", "Tutor"], n),
            "height": random.normal(170, 9, n).round(2),
        }
    )
    passes = (table["hours"] >= 5) | table["activity"].isin(["TA", "Tutor"])
    return table.assign(result=np.where(passes ^ (random.random(n) < noise), "pass", "fail"))


ANN = '[[models]]\nkind = "ann"\nparams = { epochs = 100 }\n'
ADRS_AND_PCA = '[[preprocessors]]\nkind = "adrs"\n[[preprocessors]]\nkind = "pca"\n'


def write_sweep(methods=ADRS_AND_PCA + ANN, *, name="s", resampling="repeats = 6", data=""):
    if not Path("students.csv").exists():
        students().to_csv("students.csv", index=False)
    path = Path(f"{name}.toml")
    path.write_text(
        f'name = "{name}"\n[resampling]\n{resampling}\n'
        f'[[datasets]]\npath = "students.csv"\ntarget = "result"\n{data}\n{methods}'
    )
    return path


def model(kind, **params):
    values = ", ".join(f"{key} = {value!r}" for key, value in params.items())
    return f'[[models]]\nkind = "{kind}"\nparams = {{ {values} }}\n'
