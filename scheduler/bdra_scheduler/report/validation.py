"""A validation, for people and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from bdra import amounts
from bdra.evaluation import metrics
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import wilson
from bdra.evaluation.validation import Validation, drift, recalibration
from bdra.evaluation.validation.figures import Figure
from bdra.evaluation.validation.groups import MISSING, Group
from bdra.evaluation.validation.tally import Tally
from bdra.messages import Message, Option
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained
from bdra.reading.names import listed
from bdra_scheduler.report import decisions, models
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import capitalized, counted, joined, percent, with_article
from bdra_scheduler.workflows.validate import Recalibrated, Validated

_METRICS = metrics.METRICS | {
    "ks": Metric("ks", "KS", lower_is_better=False),
    "brier": Metric("brier", "Brier score", is_share=False),
    "bias": replace(metrics.MAE, name="bias", title="bias"),
    "coverage": Metric("coverage", "values within their range", lower_is_better=False),
}
_BY_GROUP = "error", "cost", "auc", "average-precision", "rmse", "mae", "bias", "coverage"
_MOST_GAPS = 5
_MOST_DRIFTING = 25
_CHANCE_AUC = 0.6
_NOTABLE_LOGITS = 0.2
_NOTABLE_BIAS = 0.2
"""As a share of the RMSE."""


def as_json(validated: Validated) -> dict[str, Any]:
    found = validated.found
    trained = found.trained
    content: dict[str, Any] = {
        "verdict": found.verdict,
        "text": sentences(validated),
        "warnings": warnings(found),
        "task": trained.predicts.task,
        "rows": found.rows,
        "labelled_rows": found.tally.rows if found.tally else 0,
        "promise": trained.promise and trained.promise.model_dump(mode="json", exclude={"scores"}),
        "metrics": _as_json(found.tally.metrics if found.tally else {}),
        "calibration": _calibration_as_json(found),
        "gains": [],
        "cut_offs": [],
        "groups": [_group_as_json(each, found) for each in found.groups],
        "drift": [each._asdict() for each in found.drift],
        "score_psi": found.score_drift and found.score_drift.psi,
        "unusual": found.unusual,
    }
    if isinstance(trained, Classifier):
        content["positive"] = trained.classes[trained.positive]
        if curves := found.curves:
            content["gains"] = [each._asdict() for each in curves.gains()]
            content["cut_offs"] = [each._asdict() for each in decisions.cut_offs(curves, trained)]
    if validated.recalibrated:
        change, after = validated.recalibrated
        assert after.tally
        content["recalibrated"] = change.model_dump() | {"metrics": _as_json(after.tally.metrics)}
    return content


def _as_json(figures: Mapping[str, Figure]) -> dict[str, Any]:
    return {
        name: {"value": value, "ci": [*map(float, ci)]} for name, (value, ci) in figures.items()
    }


def _calibration_as_json(found: Validation) -> dict[str, Any] | None:
    if found.tally is None:
        return None
    calibration = found.tally.calibration
    content: dict[str, Any] = {"line_intercept": calibration.line_intercept}
    for name, figure in (("slope", calibration.slope), ("intercept", calibration.intercept)):
        content[name] = figure and figure.value
        content[f"{name}_ci"] = figure and list(figure.ci)
    return content | {"bins": [each._asdict() for each in calibration.bins]}


def _group_as_json(group: Group, found: Validation) -> dict[str, Any]:
    content = {
        "value": group.value,
        "rows": group.rows,
        "metrics": _as_json(group.tally.metrics if group.tally else {}),
        "differs_in": [gap.metric for gap in found.gaps if gap.group == group.value],
    }
    return content | {"flagged": group.flagged / group.rows} if found.trained.classes else content


def sentences(validated: Validated) -> list[str]:
    """The first is the verdict."""
    found = validated.found
    said = [
        _verdict(found),
        *_of_the_gap(found),
        *_of_a_guess(found),
        *_of_chance(found),
        *_of_rate(found),
        *_of_level(found),
        *_of_top(found),
        *_of_groups(found),
        *_of_drift(found),
    ]
    if validated.recalibrated:
        return [*said, *_of_recalibration(validated.recalibrated, found)]
    return said


def warnings(found: Validation) -> list[str]:
    told = []
    if found.unknown:
        rows = counted(sum(found.unknown.values()), "row")
        told.append(
            f"The model has no class {listed([*found.unknown])}, so {rows} with it count as errors."
        )
    if found.tally and found.tally.has_one_class:
        told.append(
            "All labels are of one class, so nothing can be said of the order of the rows or of "
            "calibration."
        )
    if found.tally and found.tally.rows < found.rows:
        told.append(
            f"Only drift is measured on the {counted(found.rows - found.tally.rows, 'row')} with "
            "no label or no weight."
        )
    empty = [each.value for each in found.groups if each.tally is None]
    if [each.value for each in found.groups] == [MISSING]:
        told.append(f"{found.by!r} is empty in every row, so there are no groups to compare.")
    elif empty and found.tally:
        told.append(
            f"No row has a label where {found.by} is {joined(empty)}, so there are no figures for "
            "that."
        )
    return told


def _verdict(found: Validation) -> str:
    trained = found.trained
    promise = trained.promise
    if found.tally is None:
        return (
            f"No row has a value of {trained.target}, so this says only how far the "
            f"{counted(found.rows, 'row')} are from those of training."
        )
    name = trained.predicts.error_metric
    if promise and promise.metric in found.tally.metrics:
        name = promise.metric
    measured = (
        f"on {counted(found.tally.rows, 'row')} it has "
        f"{_stated(name, found.tally.metrics[name], trained)}"
    )
    if promise is None:
        return f"The model's file holds no promise to judge it by: {measured}."
    if found.verdict == "cannot-tell":
        why = "are all of one class" if found.tally.has_one_class else "are too few or too alike"
        return f"The rows {why}, so the model cannot be held to its promise: {measured}."
    verdicts = {
        "kept": "does what was promised, as far as these rows can tell",
        "better": "does better than promised",
        "worse": "is clearly worse than promised",
    }
    return (
        f"The model {verdicts[found.verdict]}: {measured}, against a promise of "
        f"{_level(name, promise.value, trained)}."
    )


def _stated(name: str, figure: Figure, trained: AnyTrained) -> str:
    metric = _METRICS[name]
    title = with_article(metric.title)
    return (
        f"{title} of {_level(name, figure.value, trained)} (95% interval {metric.span(figure.ci)})"
    )


def _level(name: str, value: float, trained: AnyTrained) -> str:
    metric = _METRICS[name]
    unit = trained.schema.target.unit if metric.is_in_units else ""
    return amounts.with_unit(metric.level(value), unit)


def _of_the_gap(found: Validation) -> Iterator[str]:
    """Explain a kept promise whose own interval leaves the figure out, on the worse side."""
    promise = found.trained.promise
    if promise and found.tally and found.verdict == "kept":
        sign = _METRICS[promise.metric].sign
        value = found.tally.metrics[promise.metric].value
        if all(sign * value > sign * end for end in promise.ci):
            yield (
                "That is worse than the promise's likely range, but on so few rows it may be "
                "chance. Check it again when you have more."
            )


def _of_a_guess(found: Validation) -> Iterator[str]:
    """A promise can be kept on rows that are so easy that a guess would keep it too."""
    tally = found.tally
    trained = found.trained
    if tally is None or tally.has_one_class:
        return
    explained = tally.metrics.get("r2")
    if explained and explained.ci[0] <= 0:
        yield "It is no clear gain on always guessing the mean of these rows."
    if trained.classes and (trained.promise is None or trained.promise.metric == "error"):
        commonest = int(found.class_shares.argmax())
        known = 1 - sum(found.unknown.values()) / tally.rows
        guessed = 1 - known * found.class_shares[commonest]
        if tally.metrics["error"].ci[1] >= guessed:
            yield (
                "By its error it is no clear gain on a guess: always saying "
                f"{trained.classes[commonest]} is {percent(guessed)}% wrong on these rows."
            )


def _of_chance(found: Validation) -> Iterator[str]:
    auc = found.tally and found.tally.metrics.get("auc")
    if auc and auc.ci[1] < _CHANCE_AUC:
        yield (
            "It ranks these rows about as chance would, or worse: it has "
            f"{_stated('auc', auc, found.trained)}."
        )


def _of_rate(found: Validation) -> Iterator[str]:
    """The error, the cost and average precision all move with the rate, whatever the model."""
    trained = found.trained
    if not (found.tally and trained.promise and isinstance(trained, Classifier)):
        return
    label = trained.classes[trained.positive]
    then = trained.class_rows[label] / sum(trained.class_rows.values())
    now = found.class_shares[trained.positive]
    low, high = wilson(now, found.tally.n)
    if now and (high * models.NOTABLE_RATE < then or low > then * models.NOTABLE_RATE):
        yield (
            f"{percent(now)}% of these rows are {label}, and {percent(then)}% of training's were. "
            f"That alone moves the {_METRICS[trained.promise.metric].title}, but not the AUC."
        )


def _of_level(found: Validation) -> Iterator[str]:
    """Say if the predictions are too high or too low, by an amount that is proven and notable."""
    trained = found.trained
    if found.tally is None or recalibration.obstacle(found):
        return
    if isinstance(trained, Classifier):
        told = _of_chances(found.tally, trained.classes)
    else:
        told = _of_bias(found.tally, trained)
    if told:
        yield Message(told, " ", Option("save", subject=True), " writes it with a new level.")


def _is_notable(level: Figure | None, least: float) -> bool:
    is_proven = level and (level.ci[0] > least / 2 or level.ci[1] < -least / 2)
    return bool(level and is_proven and abs(level.value) >= least)


def _of_chances(tally: Tally, classes: Sequence[str]) -> str | None:
    """Name the class whose chances are furthest off."""
    rates = {
        classes[k]: (float(each.scores @ each.rows / tally.n), each.ours.sum() / tally.n)
        for k, each in tally.rankings.items()
        if _is_notable(tally.level_of(k), _NOTABLE_LOGITS)
    }
    if not rates:
        return None
    label = max(rates, key=lambda name: abs(rates[name][0] - rates[name][1]))
    said, seen = rates[label]
    return (
        f"Its chances of {label} are too {'low' if said < seen else 'high'}: {percent(said)}% on "
        f"average, where {percent(seen)}% were."
    )


def _of_bias(tally: Tally, trained: AnyTrained) -> str | None:
    bias = tally.metrics["bias"]
    if not _is_notable(bias, _NOTABLE_BIAS * tally.metrics["rmse"].value):
        return None
    side = "high" if bias.value > 0 else "low"
    return (
        f"Its predictions are too {side}, by {_level('bias', abs(bias.value), trained)} on average."
    )


def _of_top(found: Validation) -> Iterator[str]:
    trained = found.trained
    if (curves := found.curves) and isinstance(trained, Classifier):
        top = curves.gains()[0]
        yield (
            f"The top tenth of its ranking holds {top.captured:.0%} of the cases of "
            f"{trained.classes[trained.positive]}, which is {top.lift:.1f} times their share."
        )


def _of_groups(found: Validation) -> Iterator[str]:
    compared = [each for each in found.groups if each.tally]
    if len(compared) > 1 and not found.gaps:
        yield (
            f"None of the {len(compared)} groups by {found.by} differs from the others beyond "
            "noise."
        )
    gaps = found.gaps
    if len(compared) == 2:  # One group's gap is the other's.
        gaps = [gap for gap in gaps if gap.group == compared[0].value]
    for gap in gaps[:_MOST_GAPS]:
        own, others = (_level(gap.metric, each, found.trained) for each in (gap.own, gap.others))
        title = _METRICS[gap.metric].title
        yield f"Where {found.by} is {gap.group}, the {title} is {own}, against {others} elsewhere."
    if gaps[_MOST_GAPS:]:
        yield "The table of groups marks more gaps."


def _of_drift(found: Validation) -> Iterator[str]:
    moved = [f"{each.column} (PSI {each.psi:.2f})" for each in found.drift if each.has_moved]
    if found.score_drift and found.score_drift.has_moved:
        moved.append(f"the predictions (PSI {found.score_drift.psi:.2f})")
    if moved:
        yield f"These have moved since training: {joined(moved)}."
    elif any(each.psi is not None for each in found.drift):
        yield (
            "No column that the model uses has moved notably since training, as far as these rows "
            "can tell. Other columns are not compared."
        )
    elif found.tally is None:
        yield "The model's file has no distributions to compare them with."
    if found.unusual:
        columns = [f"{name} in {counted(rows, 'row')}" for name, rows in found.unusual.items()]
        yield (
            "Values are far outside what training saw, or missing where it saw no gaps: "
            f"{joined(columns)}."
        )


def _of_recalibration(recalibrated: Recalibrated, before: Validation) -> Iterator[str]:
    change, after = recalibrated
    trained = after.trained
    assert after.tally
    name = trained.promise.metric if trained.promise else trained.predicts.error_metric
    what = "level" if change.slope == 1 else f"level, and a slope of {change.slope:.2f}"
    yield (
        f"The saved model has a new {what}. On these rows it has "
        f"{_stated(name, after.tally.metrics[name], trained)}, which is its new promise."
    )
    assert before.tally
    unchanged = before.tally.metrics[name].value
    if _METRICS[name].sign * (after.tally.metrics[name].value - unchanged) > 0:
        yield (
            "The unchanged model does better by that metric, with "
            f"{_level(name, unchanged, trained)}."
        )
    if after.verdict == "worse":
        yield (
            "That is still worse than the old promise. If more than the rate or the level has "
            "changed, train it again."
        )


def metrics_sheet(found: Validation) -> Sheet:
    figures = found.tally.metrics if found.tally else {}
    promise = found.trained.promise
    rows = []
    for name, (value, ci) in figures.items():
        metric = _METRICS[name]
        rows.append([capitalized(metric.heading), Strong(metric.number(value)), metric.span(ci)])
        if promise:
            promised = f"{metric.number(promise.value)} ({metric.span(promise.ci)})"
            rows[-1].append(promised if promise.metric == name else "")
    headings = ["Metric", "Here", "95% interval", "Promised"][: 4 if promise else 3]
    trained = found.trained
    note = (
        "The AUC, average precision and KS tell how well it puts the rows in order, and higher is "
        "better. The log-loss and the Brier score tell how far off its chances are, and lower is "
        "better."
    )
    if not isinstance(trained, Classifier):
        note = "The bias is the predicted less the true value. The ranges should hold 90%."
    elif len(trained.classes) > 2:
        label = trained.classes[trained.positive]
        note += f" The AUC is the mean of the classes'. Average precision and KS are of {label}."
    return Sheet("How well it predicts", headings, rows, note)


def calibration_sheet(found: Validation) -> Sheet:
    assert found.tally
    calibration = found.tally.calibration
    both = ("Intercept", calibration.intercept, "0"), ("Slope", calibration.slope, "1")
    rows = [
        [name, amounts.rounded(figure.value), " to ".join(map(amounts.rounded, figure.ci)), ideal]
        for name, figure, ideal in both
        if figure
    ]
    scale = ", in log-odds" if found.trained.classes else ""
    note = (
        f"The intercept is how far the predictions are too low on the whole{scale}. A slope below "
        "1 "
        "means that they are too extreme."
    )
    return Sheet("Level and slope", ["Figure", "Here", "95% interval", "Ideal"], rows, note)


def groups_sheet(found: Validation) -> Sheet:
    tallies = [each.tally for each in found.groups if each.tally]
    names = [name for name in _BY_GROUP if any(name in each.metrics for each in tallies)]
    gaps = {(gap.group, gap.metric) for gap in found.gaps}
    rows = []
    for group in found.groups:
        cells = [group.value, f"{group.rows:,}"]
        if found.trained.classes:
            cells.append(f"{percent(group.flagged / group.rows)}%")
        for name in names:
            figure = group.tally and group.tally.metrics.get(name)
            metric = _METRICS[name]
            text = f"{metric.number(figure.value)} ({metric.span(figure.ci)})" if figure else ""
            cells.append(Strong(f"{text} *") if (group.value, name) in gaps else text)
        rows.append(cells)
    headings = [found.by or "", "Rows", "Flagged"][: 3 if found.trained.classes else 2]
    headings += [capitalized(_METRICS[name].heading) for name in names]
    note = (
        "* Differs from the other groups beyond noise, given how many were looked at."
        if gaps
        else ""
    )
    return Sheet(f"By {found.by}", headings, rows, note)


def drift_sheet(found: Validation) -> Sheet:
    trained = found.trained
    rows = []
    for each in filter(None, [found.score_drift, *found.drift[:_MOST_DRIFTING]]):
        psi = "" if each.psi is None else f"{each.psi:.3f}"
        effect = ""
        if each.effect is not None:
            effect = (
                f"{percent(each.effect)} percentage points"
                if trained.classes
                else amounts.rounded(each.effect, 2)
            )
        name = "(the predictions)" if each is found.score_drift else each.column
        rows.append([name, Strong(f"{psi} *") if each.has_moved else psi, effect])
    note = (
        f"A column gets a * if it has moved: if its population stability index is {drift.NOTABLE} "
        "or more, and beyond chance. "
        "The effect is how far a prediction moves, on average, if the column is put back as it was."
    )
    if any(each.psi is None for each in found.drift):
        note += " The model's file has no distribution for a column with no index."
    if len(found.drift) > _MOST_DRIFTING:
        note += f" The first {_MOST_DRIFTING} of {len(found.drift):,} columns are shown."
    return Sheet("Drift", ["Column", "PSI", "Effect"], rows, note)


def sheets(found: Validation) -> list[Sheet]:
    """Return the tables that a terminal shows."""
    shown = [metrics_sheet(found)]
    if found.tally:
        shown.append(calibration_sheet(found))
    trained = found.trained
    if (curves := found.curves) and isinstance(trained, Classifier):
        shown.append(decisions.gains_sheet(curves, trained.classes[trained.positive]))
        shown.append(decisions.cut_offs_sheet(curves, trained))
    return [each for each in (*shown, groups_sheet(found), drift_sheet(found)) if each.rows]


def methods(validated: Validated) -> list[str]:
    """Return what a reviewer must know to repeat it."""
    found = validated.found
    trained = found.trained
    intervals = (
        "The error has Wilson's interval, the AUC DeLong's, average precision the infinitesimal "
        "jackknife's, and KS a bootstrap's. The calibration's intercept and slope are from "
        "logistic regressions on the predicted log-odds, the first with its slope held at 1."
    )
    if not trained.classes:
        intervals = (
            "The intervals are Student's, on the logarithm of a mean loss, and Wilson's for a "
            "share."
        )
    return [
        f"The model is {models.name_of(trained)}, trained on {counted(trained.rows, 'row')}. Its "
        f"SHA-256 is {validated.digest}. It was applied unchanged to {counted(found.rows, 'row')} "
        f"of {validated.source}, by bdra {version('bdra')}.",
        f"Rows are taken to be independent, and none to have been trained on. {intervals}",
        "It is called worse or better than promised only if the difference passes both 95% "
        "intervals together. Groups are tested against the rest, and columns against training, "
        "each at 1% with Bonferroni's correction. An index is over training's tenths or its "
        "commonest categories, and missing values.",
    ]
