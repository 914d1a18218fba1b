"""Any estimator in scikit-learn's style, named by its import path."""

import contextlib
import inspect
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from bdra.errors import InputError
from bdra.experiment.kind import Context, Kind, Params, Predicted, Reduced, Shape
from bdra.methods import user_code
from bdra.methods.inputs import Inputs


def preprocessor(path: str) -> Kind[Reduced]:
    return _kind(path, "transform", _transform)


def model(path: str) -> Kind[Predicted]:
    return _kind(path, "predict", _predict)


def inside(value: Any) -> list[str]:
    """The import paths of the estimators among some parameters, however deep."""
    if not isinstance(value, dict | list):
        return []
    if isinstance(value, list):
        return [path for each in value for path in inside(each)]
    return ([value["kind"]] if _is_estimator(value) else []) + inside([*value.values()])


def part(path: str) -> Kind[Any]:
    """An estimator that is a parameter of another, and is never run alone."""
    return _kind(path, "fit", _transform)


def _is_estimator(value: Any) -> bool:
    """As ``{ kind = "sklearn.svm.SVC", params = { C = 2 } }``."""
    is_table = isinstance(value, dict) and value.keys() <= {"kind", "params"}
    return is_table and isinstance(value.get("kind"), str) and "." in value["kind"]


def _built(cls: type, params: Params, seed: int | None = None) -> Any:
    def build(value: Any) -> Any:
        if _is_estimator(value):
            return _built(_class(value["kind"], "fit"), dict(value.get("params", {})), seed)
        if not inside(value):
            return value
        if isinstance(value, dict):
            return {key: build(each) for key, each in value.items()}
        # A pipeline's step is a name and an estimator, in a tuple.
        return (tuple if isinstance(value[0], str) else list)(map(build, value))

    estimator = cls(**{key: build(value) for key, value in params.items()})
    if seed is not None and getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
    return estimator


def _kind(path: str, verb: str, run: Any) -> Kind[Any]:
    cls, name = _class(path, verb), f"{path.partition('.')[0]} package"
    return Kind(name, None, partial(_resolve, cls, verb), partial(run, cls), _seconds)


def _class(path: str, verb: str) -> type:
    package = path.partition(".")[0]
    module, _, name = path.rpartition(".")
    if package == "__main__":
        raise InputError(
            f"{name} is defined in a script or notebook, and tasks run in other processes. "
            "Move it to a module, and name it by that."
        )
    cls = getattr(user_code.load(module), name, None)
    if not isinstance(cls, type):
        raise InputError(f"the module {module} has no class {name!r}. Check the import path.")
    # A package's namespace also holds what it imports, and allowing it must not allow those.
    if cls.__module__.partition(".")[0] != package:
        raise InputError(f"{name} belongs to {cls.__module__}. Name it by that path.")
    if not (hasattr(cls, "fit") and hasattr(cls, verb)):
        raise InputError(f"{path} needs the methods fit and {verb} to be used here.")
    return cls


def _resolve(cls: type, verb: str, params: Params) -> Params:
    try:
        estimator = _built(cls, params)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None
    if verb == "predict" and (sort := _sort_of(estimator)) not in (None, "classifier"):
        raise InputError(
            f"{cls.__name__} is not a classifier: its type is {sort!r}, so it does not predict "
            "classes. Name a classifier."
        )
    return params


def _sort_of(estimator: Any) -> Any:
    """What it says that it is, in scikit-learn's present way or its earlier one."""
    from sklearn.base import RegressorMixin

    with contextlib.suppress(AttributeError):
        if sort := estimator.__sklearn_tags__().estimator_type:
            return sort
    if isinstance(estimator, RegressorMixin):  # It has no tags without BaseEstimator.
        return "regressor"
    return getattr(estimator, "_estimator_type", None)


def _fit(cls: type, params: Params, inputs: Inputs, context: Context) -> tuple[Any, Any, Any]:
    estimator = _built(cls, params, context.seed)
    parts = (inputs.train, inputs.test) if context.raw else inputs.encoded()[:2]
    # Copies, since the next method gets the same rows whatever this one does to them.
    train, test = (part.copy() for part in parts)
    weighs = inputs.weights is not None and _takes_weights(estimator)
    weights = {"sample_weight": np.array(inputs.weights)} if weighs else {}
    estimator.fit(train.copy(), inputs.labels.copy(), **weights)
    return estimator, train, test


def _takes_weights(estimator: Any) -> bool:
    return "sample_weight" in inspect.signature(estimator.fit).parameters


def _transform(cls: type, params: Params, inputs: Inputs, context: Context) -> Reduced:
    estimator, *parts = _fit(cls, params, inputs, context)
    train, test = (_as_table(estimator.transform(part)) for part in parts)
    return Reduced(inputs.with_features(train, test))


def _as_table(output: Any) -> pd.DataFrame:
    table = pd.DataFrame(output.toarray() if scipy.sparse.issparse(output) else output)
    names = [*map(str, table.columns)]
    table = table.set_axis(
        names if len({*names}) == len(names) else [*map(str, range(len(names)))], axis=1
    )
    categorical = table.select_dtypes("category").columns
    return table.astype({name: "float64" for name in table if name not in categorical})


def _predict(cls: type, params: Params, inputs: Inputs, context: Context) -> Predicted:
    estimator, _, test = _fit(cls, params, inputs, context)
    if inputs.weights is not None and not _takes_weights(estimator):
        raise InputError(
            f"{cls.__name__}.fit takes no sample_weight. Remove the weight, or the model."
        )
    if context.needs_probabilities and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"Costs need probabilities, and {cls.__name__} has no predict_proba. Remove the cost, "
            "or the model."
        )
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
    return Predicted(np.asarray(scores, float), labels=labels)


def _seconds(_: Params, shape: Shape) -> float:
    """Nothing is known of it, so this is a guess between a linear model and a forest."""
    return 0.05 + 2e-6 * shape.rows * shape.width
