"""A comparison's recommendation, for people and as JSON."""

import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from bdra import amounts
from bdra.evaluation.calibration import Reliability
from bdra.evaluation.metrics import ERROR, R2
from bdra.evaluation.statistics import MIN_SPLITS
from bdra.messages import Message
from bdra.models.classifier import Classifier
from bdra_scheduler.analysis.aggregate import MethodResult
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import Recommendation
from bdra_scheduler.planning import lineup
from bdra_scheduler.planning.plan import Choice, DatasetProfile, Plan
from bdra_scheduler.report import constraints
from bdra_scheduler.report.models import cut_off_sentence
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import capitalized, counted, joined, percent, span, with_article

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


def sentences(findings: Findings) -> list[str]:
    """Return the recommendation in sentences, of which the first is the headline."""
    choice = findings.recommended
    summary = findings.summary
    asked = summary.plan.choice
    if choice is None or asked is None:
        return []
    tell = _of_classes if summary.plan.datasets[0].classes else _of_a_number
    cautions = [] if choice.trained.classes else choice.trained.cautions()
    return [
        *tell(findings, choice, asked),
        *constraints.sentences(choice.constraints),
        *cautions,
        *_caveats(summary.plan, choice),
    ]


def _of_a_number(findings: Findings, choice: Recommendation, asked: Choice) -> list[str]:
    [data] = findings.summary.plan.datasets
    metric = findings.summary.metric
    off_by, guessed = choice.error, data.guessed_error
    if metric.is_in_units:
        off_by, guessed = choice.value, choice.guess_value

    def about(error: float) -> str:
        return amounts.with_unit(amounts.rounded(error, 2), data.unit)

    expected = (
        f"On {'later' if data.time else 'new'} rows, expect {with_article(metric.title)} of "
        f"{amounts.with_unit(metric.level(choice.value), data.unit if metric.is_in_units else '')} "
        f"(95% interval {metric.span(choice.value_ci)})"
    )
    if not (choice.is_proven and choice.columns):
        guessing = f"Always guessing the mean, expect to be off by about {about(off_by)}."
        return [_no_gain(asked), guessing, f"{expected}.", *_best_bet(choice)]
    if metric is not R2 and choice.explained is not None:
        expected += f", and an R² of {choice.explained:.3f}"
    headline = (
        f"{_use(choice, asked, data)} Expect to be off by about {about(off_by)}; always guessing "
        f"the mean is off by {about(guessed)}."
    )
    return [
        " ".join([headline, *decisive_sentences(data.checks)]),
        f"{expected}.",
        _against_the_best(findings, choice),
        f"It needs {joined(choice.columns, _MOST_NAMED)}.",
    ]


def _of_classes(findings: Findings, choice: Recommendation, asked: Choice) -> list[str]:
    [data] = findings.summary.plan.datasets
    metric = findings.summary.metric
    expected = f"{percent(choice.error)}% wrong (95% interval {span(choice.ci)})"
    if metric is not ERROR:
        expected = (
            f"{metric.title} {metric.level(choice.value)} (95% interval "
            f"{metric.span(choice.value_ci)}), with {percent(choice.error)}% wrong"
        )
    if not (choice.is_proven and choice.columns):
        if metric.ranks:  # A constant's rank has no noise.
            expected = f"{metric.title} {metric.level(choice.value)}"
        guessing = f"Giving every row the same class, expect {expected}."
        return [_no_gain(asked), guessing, *_best_bet(choice)]
    guessed = metric.level(choice.guess_value)
    guessed = f"is {guessed} wrong" if metric is ERROR else f"gives {guessed}"
    headline = _use(choice, asked, data)
    said = [
        " ".join([headline, *_captured(choice), *decisive_sentences(data.checks)]),
        f"On {'later' if data.time else 'new'} rows, expect {expected}. "
        f"Giving every row the same class {guessed}.",
        _against_the_best(findings, choice),
        f"It needs {joined(choice.columns, _MOST_NAMED)}.",
    ]
    if isinstance(choice.trained, Classifier) and choice.trained.top:
        said.append(cut_off_sentence(choice.trained))
    return said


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


def _captured(choice: Recommendation) -> list[str]:
    """Say how many of the positive cases the highest scores hold."""
    if not choice.captured:
        return []
    (top, cases), *others = choice.captured.items()
    classes = choice.tested.target.classes
    label = classes.names[classes.positive]
    said = f"The top {100 * top:g}% of its scores hold {cases:.0%} of the cases of {label}"
    for top, cases in others:
        said += f", and the top {100 * top:g}% hold {cases:.0%}"
    return [f"{said}."]


def decisive_sentences(checks: Iterable[Message]) -> list[str]:
    """Return what was found of a column that decides the class, without the advice after it."""
    return [str(each.parts[0]).strip() for each in checks if each.kind == "decisive"]


def how_to_train(findings: Findings) -> str:
    assert findings.recommended
    if not findings.recommended.columns:
        return ""
    method = shlex.quote(findings.recommended.chosen.candidate.pipeline.name)
    plan = findings.summary.plan
    if findings.summary.metric.name != (plan.metric or plan.datasets[0].default_metric):
        return f"For `bdra train`, it is --method {method}"
    return f"`bdra compare --save` writes this model. For `bdra train`, it is --method {method}"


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
    """Tabulate the methods that use all columns, and the recommended one."""
    choice = findings.recommended
    metric = findings.summary.metric
    assert choice
    whole = {each.pipeline.name for each in findings.summary.plan.methods}
    shown = [each for each in choice.curve if each.name in whole or each is choice.chosen]
    if any(each.is_on_a_sample for each in shown) and choice.best not in shown:
        shown.append(choice.best)
    shown.sort(key=lambda each: (each.is_on_a_sample or each.is_guess, metric.sign * each.value))
    reaches = {}
    if any(each.is_on_a_sample for each in shown):
        reaches["Rows"] = [f"{each.train_rows:,}" for each in shown]
    elif findings.summary.plan.race:
        reaches["Splits"] = [f"{each.splits:,}" for each in shown]
    prices = {}
    if choice.chosen.data.rules.prices:
        prices["Price"] = [amounts.in_full(each.price) for each in shown]
    rows = []
    for place, each in enumerate(shown):
        title = lineup.title(each.candidate)
        if each is choice.chosen:
            title = Strong(f"{title} *")
        reach = [cells[place] for cells in (prices | reaches).values()]
        figures = [metric.number(each.value), metric.span(each.value_ci)]
        rows.append([title, f"{each.columns:,.0f}", *reach, *figures])
    note = "* Recommended. Here it is not corrected for having been chosen."
    for heading, cells in reaches.items():
        if len(set(cells)) > 1:
            note += f" Those with fewer {heading.lower()} left the race."
    title = (
        f"The main methods, of {len(choice.curve)} that raced"
        if reaches
        else counted(choice.chosen.splits, "split")
    )
    return Sheet(
        title,
        ["Method", "Columns", *prices, *reaches, capitalized(metric.heading), "95% interval"],
        rows,
        note,
    )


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
