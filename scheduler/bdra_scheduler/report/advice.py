"""A comparison's recommendation, for people and as JSON."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from bdra import amounts
from bdra.evaluation.calibration import Reliability
from bdra.evaluation.curves import Curves
from bdra.evaluation.metrics import ERROR, R2
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import MIN_SPLITS
from bdra.messages import Message
from bdra.models.classifier import Classifier
from bdra_scheduler.analysis.aggregate import MethodResult
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import Recommendation
from bdra_scheduler.planning import lineup
from bdra_scheduler.planning.plan import Choice, DatasetProfile, Plan
from bdra_scheduler.report import constraints
from bdra_scheduler.report.decision import Decision, of_one_column
from bdra_scheduler.report.models import NOTABLE_RATE, cut_off_sentence, expectation
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import capitalized, counted, joined, percent, span

_FEW_GROUPS = 10
_FEW_ROWS = 30
_MOST_NAMED = 12
_MOST_LISTED = 25


def as_json(choice: Recommendation) -> dict[str, Any]:
    return {
        "method": choice.chosen.name,
        "columns": choice.columns,
        "price": choice.price,
        "error": choice.error,
        "ci": list(choice.ci),
        "value": choice.value,
        "value_ci": list(choice.value_ci),
        **({} if choice.explained is None else {"r2": choice.explained}),
        "best": choice.best.name,
        "given_up": choice.given_up,
        "given_up_ci": list(choice.given_up_ci),
        "captured": [{"share": share, "cases": cases} for share, cases in choice.captured.items()],
    } | constraints.as_json(choice.constraints)


def curve(choice: Recommendation) -> list[dict[str, Any]]:
    """Return each method's error and columns. They are not corrected for a choice among them."""
    return [
        {
            "method": each.name,
            "n_columns": round(each.columns),
            "price": each.price,
            "error": each.error,
            "ci": list(each.ci),
            "value": each.value,
            "train_rows": each.train_rows,
            "splits": each.splits,
        }
        for each in choice.curve
    ]


class Advice(NamedTuple):
    """The recommendation in sentences. A page draws the ``figures``, and folds the ``evidence``."""

    headline: str
    figures: list[str]
    uses: list[str]
    """What follows for someone who acts on the predictions."""
    caveats: list[str]
    evidence: list[str]

    @classmethod
    def of(cls, findings: Findings) -> "Advice | None":
        choice = findings.recommended
        plan = findings.summary.plan
        if choice is None or plan.choice is None:
            return None
        [data] = plan.datasets
        metric = findings.summary.metric
        cautions = [] if choice.trained.classes else choice.trained.cautions()
        caveats = [*cautions, *_caveats(plan, choice)]
        costs = [*constraints.sentences(choice.constraints)]
        expect = _expected_of_classes if data.classes else _expected_of_a_number
        figures = expect(choice, metric)
        if not (choice.is_proven and choice.columns):
            return cls(_no_gain(plan.choice), figures, [], [*_best_bet(choice), *caveats], costs)
        uses = _uses_of_classes if data.classes else _uses_of_a_number
        return cls(
            _use(choice, plan.choice, data),
            [*figures, f"It needs {joined([*choice.ranked], _MOST_NAMED)}."],
            [*_of_a_small_lead(choice, metric), *uses(choice)],
            [*_of_later_rows(choice), *caveats],
            [_against_the_best(findings, choice), *costs],
        )


def sentences(findings: Findings) -> list[str]:
    """Return the recommendation in sentences, of which the first is the headline."""
    said = Advice.of(findings)
    if said is None:
        return []
    first = [said.headline, *decisive_sentences(findings.checks), *said.figures]
    return [*first, *of_one_column(findings), *said.uses, *said.evidence, *said.caveats]


def _expected_of_a_number(choice: Recommendation, metric: Metric) -> list[str]:
    data = choice.chosen.data
    rows = "later" if data.time else "new"
    expected = f"On {rows} rows, {expectation(metric, choice.value, choice.value_ci, data.unit)}"
    if not (choice.is_proven and choice.columns):
        return [f"{expected}, as from always guessing the mean."]
    if metric is not R2 and choice.explained is not None:
        expected += f", with an R² of {choice.explained:.3f}"
    guessed = metric.level(choice.guess_value)
    if metric.is_in_units:
        guessed = f"is off by {amounts.with_unit(guessed, data.unit)}"
    else:
        guessed = f"gives {guessed}"
    return [f"{expected}.", f"Always guessing the mean {guessed}."]


def _expected_of_classes(choice: Recommendation, metric: Metric) -> list[str]:
    expected = f"{percent(choice.error)}% wrong (95% interval {span(choice.ci)})"
    if metric is not ERROR:
        expected = (
            f"{metric.title} {metric.level(choice.value)} (95% interval "
            f"{metric.span(choice.value_ci)}), with {percent(choice.error)}% wrong"
        )
    if not (choice.is_proven and choice.columns):
        if metric.ranks:  # A constant's rank has no noise.
            expected = f"{metric.title} {metric.level(choice.value)}"
        return [f"Giving every row the same class, expect {expected}."]
    guessed = metric.level(choice.guess_value)
    guessed = f"is {guessed} wrong" if metric is ERROR else f"gives {guessed}"
    rows = "later" if choice.chosen.data.time else "new"
    return [f"On {rows} rows, expect {expected}. Giving every row the same class {guessed}."]


def _of_a_small_lead(choice: Recommendation, metric: Metric) -> Iterator[str]:
    low, high = choice.value_ci
    if choice.only_ranks:
        yield (
            f"By its {metric.title} it is no clear gain on a guess. But it puts the rows in a "
            "better order than chance, so use it to rank them."
        )
    elif metric.number(choice.guess_value) in map(metric.number, (low, high)) or (
        low <= choice.guess_value <= high
    ):
        yield f"Its lead is small: the likely range of its {metric.title} reaches that of a guess."


def _of_later_rows(choice: Recommendation) -> Iterator[str]:
    """Without this, a guess's error would not match the rate that the user knows."""
    trained = choice.trained
    is_weighted = choice.sample.target.weights is not None
    if is_weighted or not (choice.chosen.data.time and isinstance(trained, Classifier)):
        return
    classes = choice.tested.target.classes
    label = classes.names[classes.positive]
    later = float(np.mean(choice.tested.truth == classes.positive))
    overall = trained.class_rows.get(label, 0) / trained.rows
    if max(later, overall) > NOTABLE_RATE * min(later, overall):
        yield (
            f"Of the later rows {percent(later)}% are {label}, and of all rows "
            f"{percent(overall)}%. The figures are for rows like the later ones."
        )


def _uses_of_a_number(choice: Recommendation) -> Iterator[str]:
    misses = np.abs(choice.tested.predicted - choice.tested.truth)
    sizes = np.quantile(misses, [0.5, 0.9], weights=choice.tested.weights, method="inverted_cdf")
    half, most = (amounts.with_unit(amounts.rounded(n, 2), choice.chosen.data.unit) for n in sizes)
    yield f"Half of its predictions are off by {half} or less, and nine in ten by {most} or less."
    yield "Each prediction comes with a range that holds nine in ten true values."


def _uses_of_classes(choice: Recommendation) -> Iterator[str]:
    classifier = choice.trained
    assert isinstance(classifier, Classifier)
    confusion = choice.tested.confusion()
    if len(confusion.classes) > 2:
        pairs = zip(confusion.recalls, confusion.classes, strict=True)
        recalls = sorted((recall, name) for recall, name in pairs if recall is not None)
        (least, hardest), (most, easiest) = recalls[0], recalls[-1]
        yield f"It finds {_whole(most)} of the cases of {easiest}, which is its best."
        yield f"It finds {_whole(least)} of the cases of {hardest}, which is its worst."
        return
    positive = choice.tested.target.classes.positive
    label = confusion.classes[positive]
    if not choice.captured and (curves := Curves.of(choice.tested)):
        yield from _captured({0.1: curves.order.captured(0.1)}, label)
    yield from _captured(choice.captured, label)
    recall, precision = confusion.recalls[positive], confusion.precisions[positive]
    if recall and precision:
        yield (
            f"It catches {_whole(recall)} of the cases of {label}. Where it says {label}, it is "
            f"right {_whole(precision)} of the time."
        )
    else:
        yield f"It catches no case of {label} outright, so use it to put the rows in order."
    if classifier.top:
        yield cut_off_sentence(classifier)


def _whole(share: float) -> str:
    """Round down near 100%, so that a few misses are not written as none."""
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


def _use(choice: Recommendation, asked: Choice, data: DatasetProfile) -> str:
    share = f"{len(choice.columns):,} of the {len(data.features):,} columns"
    if len(choice.columns) == len(data.features):
        share = "every column" if len(data.features) > 1 else "its one column"
    if data.rules.prices:
        full_price = amounts.in_full(data.rules.price_of(data.features))
        share += f", at a price of {amounts.in_full(choice.price)} out of {full_price}"
    return f"To predict {asked.target}, use {_model(choice.chosen)} on {share}."


def _no_gain(asked: Choice) -> str:
    within = f" within {counted(asked.most_columns, 'column')}" if asked.most_columns else ""
    return f"Nothing here{within} predicts {asked.target} clearly better than a guess."


def _best_bet(choice: Recommendation) -> list[str]:
    if not choice.columns:
        return []
    needed = joined(choice.columns, _MOST_NAMED)
    return [f"The best bet is {_model(choice.chosen)} on {needed}, but count on no gain from it."]


def _model(result: MethodResult) -> str:
    title = result.candidate.pipeline.learner.title
    return f"{title} after PCA" if result.candidate.kinds[0] == "pca" else title


def _captured(captured: Mapping[float, float], label: str) -> Iterator[str]:
    """Say how many of the positive cases the highest scores hold."""
    if not captured:
        return
    (top, cases), *others = captured.items()
    said = f"The top {100 * top:g}% of its ranking holds {cases:.0%} of the cases of {label}"
    for top, cases in others:
        said += f", and the top {100 * top:g}% holds {cases:.0%}"
    yield f"{said}."


def decisive_sentences(checks: Iterable[Message]) -> list[str]:
    """Return what was found of a column that decides the class, without the advice after it."""
    return [str(each.parts[0]).strip() for each in checks if each.kind == "decisive"]


def how_to_train(findings: Findings) -> str:
    """Say in a terminal how to get the recommended model, or another."""
    plan = findings.summary.plan
    assert findings.recommended
    assert plan.choice
    if not (findings.recommended.columns and plan.choice.asked):
        return ""
    command = f"bdra train --comparison {shlex.quote(plan.name)} --out model.json"
    if findings.summary.metric.name != (plan.metric or plan.datasets[0].default_metric):
        method = shlex.quote(findings.recommended.chosen.candidate.pipeline.name)
        return f"To train it, give `bdra train` --method {method}"
    others = "For another of these, add --columns K, or --method scorecard for the card."
    return f"To save it: {command}\n{others}"


def _caveats(plan: Plan, choice: Recommendation) -> Iterator[str]:
    assert plan.choice
    [data] = plan.datasets
    rows = plan.choice.rows
    if data.rows < rows or plan.resampling.test_fraction > 0.2:
        rows -= data.test_rows if data.fixed_test else 0
        fitted = choice.trained.rows
        yield (
            f"These figures are from training on {choice.chosen.train_rows:,} of the {rows:,} "
            f"rows, and the model from {fitted:,}. With more, other methods may do better."
        )
    if data.groups and data.groups < _FEW_GROUPS:
        yield f"With only {data.groups} groups, this is a first impression: the intervals mislead."
    elif data.rows < _FEW_ROWS:
        yield f"With only {data.rows} rows, this is a first impression: the intervals mislead."
    elif data.splits < MIN_SPLITS and not (data.fixed_test or plan.choice.reserves):
        yield f"With only {counted(data.splits, 'split')}, this is an untested first impression."


def summary_sheet(findings: Findings) -> Sheet:
    """Tabulate the methods that use all columns, and the models that may be chosen."""
    decision = Decision.of(findings)
    assert decision
    choice = decision.choice
    metric = decision.metric
    whole = {each.pipeline.name for each in findings.summary.plan.methods}
    figures = {
        each.name: (each, round(each.columns), each.value, each.value_ci)
        for each in choice.curve
        if each.name in whole
    }
    for each in decision.alternatives:
        figures[each.result.name] = each.result, len(each.columns), each.value, each.value_ci
    figures[choice.chosen.name] = choice.chosen, len(choice.columns), choice.value, choice.value_ci
    rows = []
    for result, columns, value, ci in sorted(
        figures.values(), key=lambda each: metric.sign * each[2]
    ):
        title = lineup.title(result.candidate)
        rows.append(
            [
                Strong(f"{title} (recommended)") if result is choice.chosen else title,
                *(f"{n:,}" for n in (columns, result.train_rows, result.splits)),
                metric.number(value),
                metric.span(ci),
            ]
        )
    headings = ["Method", "Columns", "Rows", "Splits", capitalized(metric.heading), "95% interval"]
    note = (
        "Those with fewer rows or splits left the race. The figures of the models to choose from "
        "allow for the luck of having been picked, and the others are plain means."
    )
    return Sheet(f"The main methods, of {len(choice.curve)}", headings, rows, note, name="errors")


def columns_sheet(choice: Recommendation) -> Sheet:
    kept = choice.chosen.kept or {}
    if choice.chosen.splits == 1 or choice.chosen.candidate.kinds[0] == "only":
        kept = {}  # They were chosen once, which says nothing of how steady that is.
    names = sorted(
        {*choice.columns, *kept} if kept else (), key=lambda name: (-kept.get(name, 0), name)
    )
    rows = [
        [name, "yes" if name in choice.columns else "no", f"{kept.get(name, 0):.0%}"]
        for name in names[:_MOST_LISTED]
    ]
    note = "A column that is chosen in few splits has others that would do as well."
    return Sheet(
        "How often each column was chosen",
        ["Column", "In the model", "Splits"],
        rows,
        note,
        words=2,
    )


def evidence_sheets(choice: Recommendation) -> list[Sheet]:
    """Tabulate the information values, and the weights of evidence behind them."""
    if not choice.evidence:
        return []
    classes = choice.tested.target.classes
    label = classes.names[classes.positive]
    shown = [
        each
        for place, each in enumerate(choice.evidence)
        if place < _MOST_LISTED or each.column in choice.columns
    ]
    values = [
        [each.column, "yes" if each.column in choice.columns else "no", f"{each.information:.3f}"]
        for each in choice.evidence
    ]
    weights = [
        [each.column, name, f"{percent(share)}%", f"{percent(rate)}%", f"{weight:+z.2f}"]
        for each in shown
        for name, share, rate, weight in zip(
            each.bins, each.shares, each.rates, each.weights, strict=True
        )
    ]
    alone = "Each column is taken alone, on all rows. With few rows, chance alone gives some value."
    meaning = (
        f"A weight is the logarithm of the bin's share of the other rows over its share of the "
        f"rows of {label}. So it is below 0 where {label} is likelier."
    )
    return [
        Sheet(
            "Information value",
            ["Column", "In the model", "Value"],
            values,
            alone,
            2,
            "information-value",
        ),
        Sheet(
            "Weight of evidence",
            ["Column", "Bin", "Rows", f"Rate of {label}", "Weight"],
            weights,
            meaning,
            2,
            "weight-of-evidence",
        ),
    ]


def calibration_sheet(found: Reliability) -> Sheet:
    rows = [
        [f"{band.low:.0%} to {band.high:.0%}", *(f"{percent(each)}%" for each in band[2:])]
        for band in found.bands
    ]
    of = "the predicted class" if found.label is None else found.label
    note = "Where the last two columns agree, a probability can be taken at its word."
    return Sheet("Calibration", [f"Probability of {of}", "Rows", "Said", "Seen"], rows, note)


def _against_the_best(findings: Findings, choice: Recommendation) -> str:
    metric = findings.summary.metric
    if choice.only_ranks:
        return (
            f"By {metric.title} no method is far ahead of a guess, so this is the simplest that "
            "puts the rows in as good an order as any."
        )
    among = f"the {len(choice.curve)} methods tried"
    if len(choice.finalists) < len(choice.curve):
        among = f"the {len(choice.finalists)} methods that finished the race"
    if choice.best is choice.chosen:
        return f"It also has the best mean of {among}."
    title = "a guess" if choice.best.is_guess else _model(choice.best)
    best = f"{title} on {counted(round(choice.best.columns), 'column')}"
    if choice.best.data.rules.prices:
        best += f" at a price of {amounts.in_full(choice.best.price)}"
    gains = choice.given_up < 0 and float(metric.number(choice.given_up).replace(",", "")) != 0
    change = "gains" if gains else "gives up"
    low, high = choice.given_up_ci
    ends = (-high, -low) if gains else (low, high)
    return (
        f"The best mean of {among} is that of {best}. Against taking "
        f"the best, this {change} {metric.gap(abs(choice.given_up))} "
        f"(95% interval {metric.span(ends)})."
    )
