"""Any estimator in scikit-learn's style, named by its import path."""

import contextlib
import inspect
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Numbers, Target, Values
from bdra.errors import InputError
from bdra.methods.method import (
    Context,
    Inputs,
    Learner,
    Method,
    Model,
    Params,
    Preprocessor,
    Transform,
)

PACKAGE = " package"
"""It follows a package's name among a result's versions."""
_SORTS = {"classification": "classifier", "regression": "regressor"}


class Imported(Method):
    """Only checks and fits import the class, so a plan can be read where it is not installed."""

    title = "an imported estimator"
    targets = (Target,)
    warms_up = False
    verb: ClassVar[str]
    """The method that the class needs beside ``fit``."""

    path: str
    arguments: Params
    raw: bool = False
    """Whether it takes the table as it is, and not encoded."""

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.path

    @property
    def dependencies(self) -> list[str]:
        paths = [self.path, *_paths_in(self.arguments)]
        return [path.partition(".")[0] + PACKAGE for path in paths]

    @property
    def params(self) -> Params:
        return self.arguments

    def spec(self) -> Params:
        return {"kind": self.path, "params": self.arguments, "raw": self.raw}

    def with_params(self, params: Params) -> Self:
        return self.model_copy(update={"arguments": self.arguments | params})

    def seconds(self, shape: Shape) -> float:
        """Nothing is known of it, so this is a guess between a linear model and a forest."""
        return 0.05 + 2e-6 * shape.rows * shape.width

    def verify(self) -> None:
        try:
            estimator = self._build()
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None

    def _build(self, seed: int | None = None) -> Any:
        return _construct(_class(self.path, self.verb), self.arguments, seed)

    def _fit(self, estimator: Any, inputs: Inputs, target: Target) -> Encoding | None:
        """Fit the estimator, and return how its rows are encoded."""
        from bdra.methods import user_code

        encoding = None if self.raw else inputs.encoding(as_in_papers=True)
        weights = {}
        if target.cases is not None and target.weights is not None and _takes_weights(estimator):
            weights["sample_weight"] = target.cases.copy()
        estimator.fit(_rows(inputs, encoding), target.values.copy(), **weights)
        for name in self.dependencies:
            user_code.check_unchanged(name.removesuffix(PACKAGE))
        return encoding


class ImportedPreprocessor(Imported, Preprocessor):
    verb = "transform"

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Transform:
        estimator = self._build(context.seed)
        return _Transformer(estimator, self._fit(estimator, inputs, target))


class ImportedLearner(Imported, Learner):
    verb = "predict"

    def verify(self) -> None:
        super().verify()
        estimator = self._build()
        sort = _sort_of(estimator)
        if sort not in (None, *_SORTS.values()):
            raise InputError(
                f"{type(estimator).__name__} predicts neither classes nor a number: its type is "
                f"{sort!r}. Name a classifier or a regressor."
            )

    def check_target(self, kind: type[Target]) -> None:
        estimator = self._build()
        sort = _sort_of(estimator)
        wanted = _SORTS[kind.task]
        if sort not in (None, wanted):
            raise InputError(
                f"{type(estimator).__name__} is not a {wanted}: its type is {sort!r}, so it does "
                f"not predict {kind.noun}. Name a {wanted}."
            )

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        estimator = self._build(context.seed)
        name = type(estimator).__name__
        if target.weights is not None and not _takes_weights(estimator):
            raise InputError(f"{name}.fit takes no sample_weight. Remove the weight, or the model.")
        encoding = self._fit(estimator, inputs, target)
        if isinstance(target, Numbers):
            return _Regressor(estimator, encoding)
        if target.needs_probabilities and not hasattr(estimator, "predict_proba"):
            raise InputError(
                f"Costs need probabilities, and {name} has no predict_proba. Remove the cost, "
                "or the model."
            )
        return _Estimator(estimator, encoding, len(target.classes.names))


@dataclass(frozen=True)
class _Transformer(Transform):
    estimator: Any
    encoding: Encoding | None

    def apply(self, inputs: Inputs) -> Inputs:
        from scipy import sparse

        output = self.estimator.transform(_rows(inputs, self.encoding))
        table = pd.DataFrame(output.toarray() if sparse.issparse(output) else output)
        names = [str(name) for name in table.columns]
        if len(set(names)) < len(names):
            names = [str(place) for place in range(len(names))]
        table = table.set_axis(names, axis=1)
        categorical = table.select_dtypes("category").columns
        return Inputs(table.astype({name: "float64" for name in table if name not in categorical}))


@dataclass(frozen=True)
class _Regressor(Model):
    estimator: Any
    encoding: Encoding | None

    def predict(self, inputs: Inputs) -> Floats:
        numbers = np.asarray(self.estimator.predict(_rows(inputs, self.encoding)), float).ravel()
        if len(numbers) != len(inputs.features) or not np.isfinite(numbers).all():
            raise TypeError(f"{type(self.estimator).__name__}.predict must give a number per row.")
        return numbers[:, None]


@dataclass
class _Estimator(Model):
    estimator: Any
    encoding: Encoding | None
    n_classes: int
    gives_labels_only: bool = False

    def predict(self, inputs: Inputs) -> Floats:
        """Return its probabilities, or else its margins, or else 1 for the class that it gives."""
        rows = _rows(inputs, self.encoding)
        if hasattr(self.estimator, "predict_proba"):
            scores = self.estimator.predict_proba(rows)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(rows)
            scores = np.c_[-margins, margins] if margins.ndim == 1 else margins
        else:
            scores = []
        if np.shape(scores) != (len(rows), self.n_classes):
            self.gives_labels_only = True
            scores = np.eye(self.n_classes)[self._labels(inputs)]
        return np.asarray(scores, float)

    def decide(self, inputs: Inputs, scores: Floats, target: Target) -> Values:
        """Its own predictions may not be the classes with the highest scores."""
        if target.needs_probabilities or self.gives_labels_only:
            return target.decide(scores)
        return self._labels(inputs)

    def _labels(self, inputs: Inputs) -> Ints:
        labels = np.asarray(self.estimator.predict(_rows(inputs, self.encoding))).ravel()
        is_class = np.isin(labels, np.arange(self.n_classes))
        if len(labels) != len(inputs.features) or not is_class.all():
            name = type(self.estimator).__name__
            raise TypeError(f"{name}.predict must give one of the training labels per row.")
        return labels.astype(np.int64)


def _rows(inputs: Inputs, encoding: Encoding | None) -> Any:
    """Return a copy, since the next method gets the same rows whatever this one does to them."""
    if encoding is not None:
        return inputs.encoded(encoding).copy()
    coded = {name: t.column for name, t in inputs.texts.items() if t.column.dtype == "category"}
    made = [each.name for each in inputs.derivation.features if each.columns[0] in coded]
    return inputs.features.drop(columns=made).assign(**coded).copy()


def _class(path: str, verb: str) -> type:
    from bdra.methods import user_code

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


def _construct(cls: type, params: Params, seed: int | None) -> Any:
    """Make the estimator, and any that are among its parameters."""

    def build(value: Any) -> Any:
        if _is_estimator(value):
            return _construct(_class(value["kind"], "fit"), dict(value.get("params", {})), seed)
        if not _paths_in(value):
            return value
        if isinstance(value, dict):
            return {key: build(each) for key, each in value.items()}
        # A pipeline's step is a name and an estimator, in a tuple.
        return (tuple if isinstance(value[0], str) else list)(map(build, value))

    estimator = cls(**{key: build(value) for key, value in params.items()})
    if seed is not None and getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
    return estimator


def _paths_in(value: Any) -> list[str]:
    """Return the import paths of the estimators among some parameters, however deep."""
    if isinstance(value, list):
        return [path for each in value for path in _paths_in(each)]
    if not isinstance(value, dict):
        return []
    own = [value["kind"]] if _is_estimator(value) else []
    return own + _paths_in([*value.values()])


def _is_estimator(value: Any) -> bool:
    """Tell whether it is written like ``{ kind = "sklearn.svm.SVC", params = { C = 2 } }``."""
    is_table = isinstance(value, dict) and value.keys() <= {"kind", "params"}
    return is_table and isinstance(value.get("kind"), str) and "." in value["kind"]


def _takes_weights(estimator: Any) -> bool:
    return "sample_weight" in inspect.signature(estimator.fit).parameters


def _sort_of(estimator: Any) -> Any:
    """Return what it says that it is, in scikit-learn's present way or its earlier one."""
    from sklearn.base import RegressorMixin

    with contextlib.suppress(AttributeError):
        if sort := estimator.__sklearn_tags__().estimator_type:
            return sort
    if isinstance(estimator, RegressorMixin):  # It has no tags without BaseEstimator.
        return "regressor"
    return getattr(estimator, "_estimator_type", None)
