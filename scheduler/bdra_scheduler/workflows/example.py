"""Real tables to try things on, which need no download."""

from pathlib import Path

import pandas as pd

from bdra.data import catalogue
from bdra.errors import InputError

_DIABETES = ["age", "sex", "bmi", "blood pressure", "cholesterol", "ldl", "hdl"]
_DIABETES += ["cholesterol to hdl", "log triglycerides", "glucose"]


def write(name: str, path: Path) -> str:
    """Write the table of this name as CSV. Returns its target, which is the first column."""
    rows = {"tumours": _tumours, "diabetes": _diabetes}[name]()
    content = rows.to_csv(index=False, lineterminator="\n").encode()
    if path.exists() and path.read_bytes() not in (content, b""):
        raise InputError(f"{path} exists already. Name another file with --out.")
    path.write_bytes(content)
    return str(rows.columns[0])


def _tumours() -> pd.DataFrame:
    """Return scikit-learn's copy of the Wisconsin breast cancer data."""
    tumours = catalogue.load("sklearn-breast-cancer")
    return pd.concat([tumours.labels.rename("diagnosis"), tumours.features], axis=1)


def _diabetes() -> pd.DataFrame:
    """Return its copy of the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004)."""
    from sklearn.datasets import load_diabetes

    features, target = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    return pd.concat([target.rename("progression"), features.set_axis(_DIABETES, axis=1)], axis=1)
