"""What the Python calls return: numbers to work with, and a display for a notebook or a prompt."""

import json
from functools import cached_property
from typing import Any

import pandas as pd

from bdra.messages import Message, Spelling
from bdra.models.making import AnyTrained
from bdra_scheduler.analysis.evaluation import Evaluation
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report import advice, decision, evaluation, frames, terminal, validation
from bdra_scheduler.report.decision import Decision
from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.workflows.compare import Compared
from bdra_scheduler.workflows.validate import Validated


class ComparisonResult:
    """What `compare` found. A notebook shows it as the report.

    Attributes
    ----------
    name : str
        The sweep that holds the results, for ``bdra report`` and ``bdra export``.
    recommended : dict
        The ``method``, the ``columns`` that it needs, the ``value`` and ``value_ci`` of the
        metric and the ``error`` and ``ci`` to expect on new rows, and the ``best`` method. `fit`
        gives it as a model.
    alternatives : DataFrame
        The models to choose from, by their ``columns``, ``price`` and ``value``.
        ``train(comparison=name, columns=k)`` gives one.
    curve : DataFrame
        Every method's error beside its number of columns.
    verdict, warnings : list of str
    checks : list of dict
        What would make the errors too low: each one's ``kind``, ``columns`` and ``text``.
    methods, pairs : DataFrame
        A row per method, and per pair of methods. An interval is two columns, which end in
        ``_low`` and ``_high``.
    features : DataFrame
        The share of splits in which each method kept each feature.
    """

    def __init__(self, compared: Compared, spelling: Spelling) -> None:
        self._compared = compared
        self._spelling = spelling
        findings = compared.findings
        self.name = findings.summary.plan.name
        self.verdict = list(findings.verdict)
        self.warnings = [*filter(None, [findings.missing]), *findings.warnings]
        self.checks = [check.to_dict() for check in findings.checks]
        tables = frames.as_frames(findings)
        self.methods = tables["methods"]
        self.pairs = tables["pairs"]
        self.alternatives = pd.DataFrame(decision.as_json(Decision.of(findings)))
        self.curve = tables["curve"]
        self.features = tables["features"]

    @property
    def recommended(self) -> dict[str, Any] | None:
        choice = self._findings.recommended
        return advice.as_json(choice) if choice else None

    def fit(self) -> AnyTrained:
        """The recommended method, fitted on all rows."""
        return self._compared.trained

    @property
    def _findings(self) -> Findings:
        return self._compared.findings

    def to_dict(self) -> dict[str, Any]:
        """What ``bdra compare --json`` prints."""
        return dict(json.loads(json.dumps(frames.as_json(self._findings))))

    def __repr__(self) -> str:
        plain = self._findings.plain or self._findings
        told = [*filter(None, [plain.missing]), *plain.checks]
        found = Decision.of(plain)
        sheets = [found.alternatives_sheet()] if found and found.alternatives else []
        said = told + (advice.sentences(plain) or plain.verdict)
        return _as_text([Message(each).spelled(self._spelling) for each in said], sheets)

    def _repr_html_(self) -> str:
        return self._html

    @cached_property
    def _html(self) -> str:
        from bdra_scheduler.report import pages  # matplotlib takes a second to load.

        return pages.report(self._findings, inside=True)


class EvaluationResult:
    """What `evaluate` found.

    Attributes
    ----------
    error, majority_error : float
        The method's error on held-out rows, and that of always predicting the commonest class.
        For a number they are RMSEs, and the second is that of the mean.
    ci : (float, float)
        The 95% interval of ``error``.
    metric, value, value_ci
        The metric that was asked for. Its interval is None where the splits give none.
    selected_features : list of str
        Those that a fit on all rows keeps.
    checks : list of dict
        As for `compare`.
    confusion : DataFrame
        Tested rows, with a row per true class and a column per predicted one. A number has None.
    features : DataFrame
        Each feature's type, bins and levels, and the share of splits that kept it.
    """

    def __init__(self, found: Evaluation) -> None:
        self._found = found
        estimate = found.estimate
        self.error = estimate.error
        self.ci = estimate.ci
        self.majority_error = estimate.guess_error
        classes = pd.Index([*estimate.classes])
        self.metric = estimate.metric.name
        self.value = estimate.value
        self.value_ci = estimate.value_ci
        self.selected_features = found.selected_features
        self.checks = [check.to_dict() for check in found.checks]
        self.confusion = None
        if estimate.confusion:
            counts = estimate.confusion.counts.copy()
            self.confusion = pd.DataFrame(
                counts, classes.rename("true"), classes.rename("predicted")
            )
        self.features = pd.DataFrame(found.features)

    def to_dict(self) -> dict[str, Any]:
        """What ``bdra evaluate --json`` prints."""
        return evaluation.as_json(self._found)

    def __repr__(self) -> str:
        return _as_text(evaluation.sentences(self._found), evaluation.sheets(self._found))

    def _repr_html_(self) -> str:
        from bdra_scheduler.report import pages

        return pages.brief(evaluation.sentences(self._found), evaluation.sheets(self._found))


class ValidationResult:
    """What `validate` found. A notebook shows it as the report.

    Attributes
    ----------
    verdict : str
        ``kept``, ``better`` or ``worse``; or ``no-promise``, ``no-labels`` or ``cannot-tell``.
    metrics : dict
        By name, each with its ``value`` and ``ci``.
    calibration : dict
        Its ``slope``, ``intercept`` and ``bins``. None without labels.
    gains, cut_offs, groups, drift : DataFrame
        As the command's JSON has them.
    """

    def __init__(self, validated: Validated, spelling: Spelling) -> None:
        self._validated = validated
        self._sentences = [Message(s).spelled(spelling) for s in validation.sentences(validated)]
        content = self.to_dict()
        self.verdict = content["verdict"]
        self.metrics = content["metrics"]
        self.calibration = content["calibration"]
        self.gains = pd.DataFrame(content["gains"])
        self.cut_offs = pd.DataFrame(content["cut_offs"])
        self.groups = pd.DataFrame(content["groups"])
        self.drift = pd.DataFrame(content["drift"])

    def to_dict(self) -> dict[str, Any]:
        """What ``bdra validate --json`` prints."""
        return dict(json.loads(json.dumps(validation.as_json(self._validated))))

    def __repr__(self) -> str:
        return _as_text([*self._sentences], validation.sheets(self._validated.found))

    def _repr_html_(self) -> str:
        from bdra_scheduler.report import pages

        return pages.of_validation(self._validated, inside=True)


def _as_text(sentences: list[str], sheets: list[Sheet]) -> str:
    words = "\n".join(map(for_terminal, sentences))
    return f"{words}\n\n{''.join(map(terminal.as_text, sheets))}".rstrip()
