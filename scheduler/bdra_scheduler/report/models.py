"""A model of any method, for people and as JSON."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bdra import amounts
from bdra.evaluation.metrics import METRICS
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval
from bdra.methods.adrs.table import Rule, Table
from bdra.methods.equation import Equation
from bdra.methods.registry import MODELS
from bdra.methods.scorecard.card import Card
from bdra.methods.scorecard.number_card import NumberCard
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained
from bdra_scheduler.report import cards
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import capitalized, counted, joined, with_article

if TYPE_CHECKING:
    from bdra_scheduler.analysis.typical import TypicalTable

NOTABLE_RATE = 1.25
"""A change in a class's rate by this factor is worth a sentence."""
_MAX_COLUMNS = 60
_MAX_RULES = 40
_DIGITS = 3


def sheet(trained: AnyTrained) -> Sheet:
    """Tabulate a model's rules or card or, if it has neither, the columns that it needs."""
    made = _printed_sheet(trained)
    costs = _costs_note(trained) if isinstance(trained, Classifier) else ""
    meanings = dict.fromkeys(
        each.meaning for each in trained.derivation.features if trained.readable
    )
    notes = [made.note, *meanings, costs, *trained.cures]
    return replace(made, note=" ".join(filter(None, notes)))


def as_json(trained: AnyTrained) -> dict[str, Any]:
    content: dict[str, Any] = {
        "method": trained.method,
        "task": trained.predicts.task,
        "rows": trained.rows,
        "selected_features": trained.selected_features_,
    }
    if isinstance(trained, Classifier):
        content["classes"] = trained.class_rows
    if trained.derivation:
        content["derived"] = trained.derivation.model_dump()["features"]
    if trained.promise:
        content["promise"] = trained.promise.model_dump(mode="json", exclude={"scores"})
    if trained.cures:
        content["checks"] = [each.to_dict() for each in trained.cures]
    if model := trained.readable:
        printed = trained.printed()
        content[model.noun] = printed.astype(object).where(printed.notna(), None).to_dict("records")
    return content


def input_schema(trained: AnyTrained) -> dict[str, Any]:
    """Return the JSON Schema of a row. The ranges and categories of training are no limits."""
    known = {each.name: each for each in trained.inputs}
    properties = {}
    for column in trained.schema.features:
        entry: dict[str, Any] = {"type": ["number" if column.numeric else "string", "null"]}
        entry["description"] = f"{column.kind}, in {column.unit}" if column.unit else column.kind
        spread = known[column.name].spread
        if spread and spread.middle is not None:
            entry["examples"] = [spread.middle]
        if spread and column.numeric and len(spread.cuts):
            entry["x-range"] = spread.cuts[[0, -1]].tolist()
        if column.categories:
            entry["x-categories"] = list(column.categories)
        if {"True", "False"} & set(column.categories):
            entry["type"].insert(0, "boolean")
        properties[column.name] = entry
    return {"type": "object", "properties": properties, "required": list(properties)}


def name_of(trained: AnyTrained) -> str:
    """Return its method as it stands in a sentence, such as ``a random forest``."""
    kind = re.sub(r"\[.*", "", re.split(r"\+(?=[a-z]+(?:\[|$))", trained.method)[-1])
    return MODELS[kind].title if kind in MODELS else "a model"


def output_of(trained: AnyTrained) -> str:
    """Name the one figure that it gives a row: the number, or the positive class's chance."""
    if isinstance(trained, Classifier):
        return f"chance of {trained.classes[trained.positive]}"
    return trained.target


def promise_sentence(trained: AnyTrained) -> str:
    if trained.promise is None:
        return ""
    metric, value, ci = METRICS[trained.promise.metric], trained.promise.value, trained.promise.ci
    return f"On new rows, {expectation(metric, value, ci, trained.schema.target.unit)}."


def expectation(metric: Metric, value: float, ci: Interval, unit: str) -> str:
    """Return the clause that gives a promise. ``unit`` is the target's."""
    interval = f"95% interval {metric.span(ci)}"
    if metric.is_in_units:
        off_by = amounts.with_unit(metric.level(value), unit)
        return f"expect to be off by about {off_by} ({metric.title}, {interval})"
    return f"expect {with_article(metric.title)} of {metric.level(value)} ({interval})"


def typical_sheet(typical: "TypicalTable") -> Sheet:
    """Tabulate the first rules of a table that shows what ADRS usually finds."""
    rules = _printed_sheet(typical.classifier)
    note = (
        f"From {typical.method}, on the training part of iteration {typical.iteration}. Of "
        f"{typical.splits:,} splits, {typical.alike:,} kept exactly these features. {rules.note}"
    )
    if len(rules.rows) > _MAX_RULES:
        note += f" The first {_MAX_RULES} rules are shown."
    title = f"A typical ADRS table: {rules.title}"
    return replace(rules, title=title, rows=rules.rows[:_MAX_RULES], note=note)


def _printed_sheet(trained: AnyTrained) -> Sheet:
    model = trained.readable
    if model is None:
        return _columns_sheet(trained)
    by_type: dict[type, Callable[..., Sheet]] = {
        Table: _rules_sheet,
        Card: cards.of_classes,
        NumberCard: cards.of_a_number,
        Equation: cards.of_an_equation,
    }
    return by_type[type(model)](model, trained)


def _columns_sheet(trained: AnyTrained) -> Sheet:
    inputs = trained.inputs
    rows = [
        [
            each.name,
            counted(len(each.categories), "category", "categories")
            if each.kind == "categories"
            else each.kind,
        ]
        for each in trained.schema.features[:_MAX_COLUMNS]
    ]
    title = f"{capitalized(name_of(trained))} for {trained.target}, on {cards.size_of(trained)}"
    note = "This model has no rules to print."
    if words := sum(len(each.terms) for each in getattr(trained.model, "words", ())):
        note = f"With {words:,} words and pairs, this model is too long to print."
    if len(inputs) > _MAX_COLUMNS:
        note = f"The first {_MAX_COLUMNS} are shown. {note}"
    return Sheet(title, ["needs the column", "as"], rows, note, words=2)


def cut_off_sentence(classifier: Classifier) -> str:
    assert classifier.cut_off
    assert classifier.top
    label, chance = classifier.cut_off
    rows = f"about the top {100 * classifier.top:g}% of rows"
    if classifier.model.weighs_classes_equally:
        return f"It predicts {label} for {rows}."
    return f"It predicts {label} from a probability of {chance:.3g}, which marks {rows}."


def _costs_note(classifier: Classifier) -> str:
    if classifier.top:
        return cut_off_sentence(classifier)
    pairs = zip(classifier.classes, classifier.costs, strict=False)
    unequal = [f"{cost:g} for {label}" for label, cost in pairs if cost != 1]
    if not unequal:
        return ""
    costs = f"Missing a row costs {joined(unequal, len(unequal))}, and otherwise 1."
    if classifier.model.weighs_classes_equally:
        return f"{costs} The prediction weighs that too."
    return f"{costs} The prediction is the class whose probability times its cost is highest."


def _rules_sheet(table: Table, classifier: Classifier) -> Sheet:
    classes = classifier.classes
    frame = classifier.printed()
    conditions = frame.iloc[:, : len(table.features)]
    columns: dict[str, list[str]] = {}
    columns["class"] = [*map(Strong, frame["class"])]
    columns["probability"] = [*map(_probability, frame["probability"])]
    columns["rows"] = [f"{n:,.1f}".removesuffix(".0") for n in frame["rows"]]
    notes = [] if table.features else ["No feature was kept, so every row gets one prediction."]
    if table.equal_priors:
        notes.append(
            "A rule's class is chosen as if the classes were equally common, so it need not be "
            "the likeliest. Its probability is how often it is really expected."
        )
    if table.has_ranges:
        ends = frame[["lowest", "highest"]].map(_probability).itertuples(index=False)
        columns["range"] = [" to ".join(dict.fromkeys(each)) for each in ends]
        notes.append(
            "In this file a rule's rows differ in probability, over the range shown. Train "
            "it again for one per rule."
        )
    elif len(classes) > 2:
        columns["other classes"] = [
            _other_classes(rule.deciding(classifier.costs), classes) for rule in table.rules
        ]
    title = f"{counted(len(frame), 'rule')} for {classifier.target}, on {cards.size_of(classifier)}"
    rows = list(zip(*conditions.T.to_numpy(), *columns.values(), strict=True))
    return Sheet(
        title, [*conditions, *columns], rows, " ".join(notes), words=len(table.features) + 1
    )


def _other_classes(rule: Rule, classes: Sequence[str]) -> str:
    """List the classes beside a rule's own whose probability shows in print, likeliest first."""
    by_class = sorted(enumerate(rule.probabilities), key=lambda each: -each[1])
    return ", ".join(
        f"{classes[k]} {_probability(p)}"
        for k, p in by_class
        if k != rule.label and round(p, _DIGITS)
    )


def _probability(p: float) -> str:
    """Format a probability, never as 0 or 1: no number of rows makes a rule certain."""
    return {0.0: "<0.001", 1.0: ">0.999"}.get(round(p, _DIGITS), f"{p:.{_DIGITS}f}")
