"""Any estimator in scikit-learn's style, named by its import path."""

import hashlib
import importlib
import importlib.metadata
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bdra.errors import InputError
from bdra.experiment.inputs import Inputs
from bdra.experiment.method import Context, Method, Params, Predicted, Reduced, Shape


def preprocessor(path: str) -> Method[Reduced]:
    return _method(path, "transform", _transform)


def model(path: str) -> Method[Predicted]:
    return _method(path, "predict", _predict)


@cache
def package_version(package: str) -> str:
    """An installed package's version, or else a hash of the source that this process loaded."""
    module = _import(package)
    folders = [Path(folder) for folder in getattr(module, "__path__", [])]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    files = files or [Path(file) for file in [getattr(module, "__file__", None)] if file]
    if not files or "site-packages" in files[0].parts:
        if version := getattr(module, "__version__", None):
            return str(version)
        for distribution in importlib.metadata.packages_distributions().get(package, []):
            return importlib.metadata.version(distribution)
    source = b"\0".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return f"source {hashlib.sha256(source).hexdigest()[:12]}"


def _method(path: str, verb: str, run: Any) -> Method[Any]:
    package = path.partition(".")[0]
    module, _, name = path.rpartition(".")
    cls = getattr(_import(module), name, None)
    if not isinstance(cls, type):
        raise InputError(f"the module {module} has no class {name!r}. Check the import path.")
    # A package's namespace also holds what it imports, and allowing it must not allow those.
    if cls.__module__.partition(".")[0] != package:
        raise InputError(f"{name} belongs to {cls.__module__}. Name it by that path.")
    if not (hasattr(cls, "fit") and hasattr(cls, verb)):
        raise InputError(f"{path} needs the methods fit and {verb} to be used here.")
    return Method(
        f"{package} package",
        package_version(package),
        partial(_resolve, cls),
        partial(run, cls),
        _seconds,
    )


def _import(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except Exception as error:
        raise InputError(
            f"cannot import {module} ({type(error).__name__}: {error}). Install it, or put its "
            "file beside the sweep file or in a folder on PYTHONPATH."
        ) from error


def _resolve(cls: type, params: Params) -> Params:
    try:
        estimator = cls(**params)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None
    return params


def _fit(cls: type, params: Params, inputs: Inputs, context: Context) -> tuple[Any, Any, Any]:
    estimator = cls(**params)
    if getattr(estimator, "random_state", 0) is None:
        estimator.random_state = context.seed
    parts = (inputs.train, inputs.test) if context.raw else inputs.encoded()
    # Copies, since the next method gets the same rows whatever this one does to them.
    train, test = (part.copy() for part in parts)
    estimator.fit(train.copy(), inputs.labels.copy())
    return estimator, train, test


def _transform(cls: type, params: Params, inputs: Inputs, context: Context) -> Reduced:
    estimator, *parts = _fit(cls, params, inputs, context)
    train, test = (_as_table(estimator.transform(part)) for part in parts)
    return Reduced(inputs.with_features(train, test))


def _as_table(output: Any) -> pd.DataFrame:
    table = pd.DataFrame(output.toarray() if sparse.issparse(output) else output)
    categorical = table.select_dtypes("category").columns
    return table.astype({name: "float64" for name in table if name not in categorical})


def _predict(cls: type, params: Params, inputs: Inputs, context: Context) -> Predicted:
    estimator, _, test = _fit(cls, params, inputs, context)
    n_classes = int(inputs.labels.max()) + 1
    labels = np.asarray(estimator.predict(test)).ravel()
    if len(labels) != len(test) or not np.isin(labels, np.arange(n_classes)).all():
        raise TypeError(f"{cls.__name__}.predict must give one of the training labels per row.")
    labels = labels.astype(np.int64)
    scores = np.eye(n_classes)[labels]
    if hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(test)
    elif hasattr(estimator, "decision_function"):
        margins = estimator.decision_function(test)
        scores = np.c_[-margins, margins] if margins.ndim == 1 else margins
    if np.shape(scores) != (len(test), n_classes):
        scores = np.eye(n_classes)[labels]
    return Predicted(np.asarray(scores, float), labels)


def _seconds(_: Params, shape: Shape) -> float:
    """Nothing is known of it, so this is a guess between a linear model and a forest."""
    return 0.05 + 2e-6 * shape.rows * shape.width
