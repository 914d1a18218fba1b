"""What a comparison's first screen shows: three figures, the columns, and the other models."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bdra import amounts
from bdra.evaluation.effects import Effect
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval
from bdra.messages import Message, Option
from bdra_scheduler.analysis import alternatives
from bdra_scheduler.analysis.alternatives import Alternative
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import Recommendation
from bdra_scheduler.planning import lineup
from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.report import models, plain_words
from bdra_scheduler.report.sheet import Bar, Link, Sheet, Strong
from bdra_scheduler.wording import capitalized, counted, joined

_DOMINANT = 0.75
"""One column's share of all that moves the predictions."""
_MOST_NAMED = 12
_WORDS = {"error": "wrong", "rmse": "off", "mae": "off"}
_MEANINGS = {
    "error": "the share of cases that are predicted wrongly",
    "auc": "how often a case of the outcome is ranked above another case",
    "average-precision": "how much of the top of the ranking is the outcome",
    "balanced-error": "the share of each outcome that is missed, on average",
    "cost": "what the mistakes cost",
    "rmse": "a mean of the misses in which large ones count most, so often above the usual miss",
    "mae": "how far off a prediction is, on average",
    "r2": "the share of the variation that is explained",
}


class Figure(NamedTuple):
    """One of the three at the top."""

    label: str
    value: str
    note: str


@dataclass(frozen=True)
class Decision:
    choice: Recommendation
    metric: Metric
    alternatives: list[Alternative]

    @classmethod
    def of(cls, findings: Findings) -> "Decision | None":
        choice = findings.recommended
        metric = findings.summary.metric
        return cls(choice, metric, alternatives.of(choice, metric)) if choice else None

    @property
    def figures(self) -> list[Figure]:
        choice = self.choice
        what = "the commonest outcome" if choice.chosen.data.classes else "the mean"
        if self.metric.ranks or self.metric.name == "cost":
            what = "the same for every row"
        guess = Figure("A guess", self._level(choice.guess_value), f"Always {what}")
        if not self.alternatives:
            return [guess]
        whole = alternatives.on_all_columns(self.alternatives)
        n = len(choice.columns)
        label = f"These {n:,} columns" if n > 1 else "This column"
        found = [Figure(label, self._level(choice.value), self._likely(choice.value_ci))]
        if whole and not whole.is_recommended:
            note = self._likely(whole.value_ci)
            if whole.result.is_on_a_sample:
                note += f", from only {whole.result.train_rows:,} rows"
            found.append(
                Figure(f"All {len(whole.columns):,} columns", self._level(whole.value), note)
            )
        return [*found, guess]

    @property
    def word(self) -> str:
        """What stands beside each figure."""
        return _WORDS.get(self.metric.name, self.metric.title)

    @property
    def meaning(self) -> str:
        """Say what the figures are."""
        metric = self.metric
        rows = "later" if self.choice.chosen.data.time else "new"
        meaning = f": {_MEANINGS[metric.name]}" if metric.name in _MEANINGS else ""
        better = "Lower" if metric.lower_is_better else "Higher"
        return f"This is the {metric.title} to expect on {rows} rows{meaning}. {better} is better."

    def columns_sheet(self) -> Sheet:
        ranked = self.choice.ranked
        most = max(ranked.values(), default=0)
        rows = [
            [name, Bar(_share(share), share / most) if most else ""]
            for name, share in ranked.items()
        ]
        headings = ["Column", "Importance"]
        note = "Importance is a column's share of all that moves the predictions." if most else ""
        tops = self._tops()
        if any(tops.get(name) for name in ranked):
            headings.insert(1, f"Highest {models.output_of(self.choice.trained)}")
            rows = [[name, tops.get(name, ""), bar] for name, bar in rows]
        return Sheet("The columns that it needs", headings, rows, note, words=len(headings) - 1)

    def alternatives_sheet(self, link: Callable[[Alternative], str] | None = None) -> Sheet:
        """Tabulate the curve. With ``link``, each row leads to its model."""
        has_prices = bool(self.choice.chosen.data.rules.prices)
        rows = []
        for each in self.alternatives:
            title = lineup.heading(each.result.candidate.pipeline.learner)
            value = self.metric.number(each.value) + ("*" if self._may_be_a_guess(each) else "")
            row = [
                Strong(f"{title} (recommended)") if each.is_recommended else title,
                "Every column" if each.has_all_columns else joined(each.columns, _MOST_NAMED),
                f"{len(each.columns):,}",
                *([amounts.in_full(each.price)] if has_prices else []),
                f"{value} ({self.metric.span(each.value_ci)})",
            ]
            rows.append([*row, Link("Use this model", link(each))] if link else row)
        headings = ["Model", "Needs", "Columns", *(["Price"] if has_prices else [])]
        headings += [capitalized(self.metric.heading), *([""] if link else [])]
        note = (
            "The recommended model is the simplest that is nearly as good as the best. In brackets "
            "is the 95% interval: the likely range."
        )
        if link:
            note += " A scorecard, a regression or a table of rules can be printed, and run as SQL."
        if any(map(self._may_be_a_guess, self.alternatives)):
            note += " * Not clearly better than a guess."
        if any(each.result.is_on_a_sample for each in self.alternatives):
            note += " Some were tested after learning from fewer rows, and may do better."
        return Sheet(
            "The models to choose from", headings, rows, note, words=2, name="alternatives"
        )

    def _tops(self) -> dict[str, str]:
        """A date or a text goes by the derived feature of it that has the largest effect."""
        derivation = self.choice.trained.derivation
        tops: dict[str, str] = {}
        for effect in self.choice.effects:
            if effect.column not in derivation.by_name:
                tops[effect.column] = _top(effect)
            elif top := _top(effect):
                for name in derivation.columns_of([effect.column]):
                    tops.setdefault(name, f"{effect.column}: {top}")
        return tops

    def _may_be_a_guess(self, alternative: Alternative) -> bool:
        """The recommended one has a paired test of that, which speaks for better ones too."""
        choice = self.choice
        if alternative.is_recommended:
            return choice.only_ranks
        is_as_good = alternative.loss <= self.metric.sign * choice.value
        if is_as_good and not choice.only_ranks:
            return False
        low, high = alternative.value_ci
        return low <= choice.guess_value <= high

    def _level(self, value: float) -> str:
        unit = self.choice.chosen.data.unit if self.metric.is_in_units else ""
        return amounts.with_unit(self.metric.level(value), unit)

    def _likely(self, ci: Interval) -> str:
        return f"Likely {self._level(ci[0])} to {self._level(ci[1])}"


def key_of(alternative: Alternative) -> str:
    """Return a name for an alternative that no other of its comparison has."""
    price = f"-{alternative.price:.12g}" if alternative.result.data.rules.prices else ""
    return f"{alternative.learner}-{len(alternative.columns)}{price}"


def as_json(decision: Decision | None) -> list[dict[str, object]]:
    return [
        {
            "key": key_of(each),
            "method": each.result.name,
            "columns": each.columns,
            "price": each.price,
            "value": each.value,
            "value_ci": list(each.value_ci),
            "recommended": each.is_recommended,
        }
        for each in (decision.alternatives if decision else [])
    ]


def question_sheet(plan: Plan) -> Sheet:
    """Tabulate what was asked: the file, what was read of it, and every choice that was made."""
    assert plan.choice
    [data] = plan.datasets
    size = f"{counted(plan.choice.rows, 'row')}, and {counted(len(data.features), 'column')} to use"
    rows = [["Column to predict", plan.choice.target], ["Size", size]]
    if asked := plan.choice.asked:
        rows.insert(0, ["File", asked.file])
        rows += [["As it was read", plain_words.as_finding(note)] for note in asked.notes]
        rows += [[plain_words.label_of(name), _given(name, v)] for name, v in asked.options.items()]
    return Sheet("The question", ["What", "Was"], rows, words=2)


def _given(name: str, value: object) -> str:
    if isinstance(value, dict):
        pairs = [f"{key}: {_given('', each)}" for key, each in value.items()]
        return "; ".join(pairs)
    if isinstance(value, list):
        return joined([*map(str, value)], len(value))
    if isinstance(value, float):
        return amounts.in_full(value)
    assert isinstance(value, str | int)
    return plain_words.choice_of(Option(name, value))


class Told(NamedTuple):
    """A comparison's warnings, by how much they matter to its reader."""

    warnings: list[Message]
    done: list[Message]
    """What was put right for the user."""
    fine_print: list[Message]

    @classmethod
    def of(cls, findings: Findings) -> "Told":
        [data] = findings.summary.plan.datasets
        told = cls([*of_one_column(findings)], [*_left_out_by_the_user(findings.summary.plan)], [])
        for message in _without_name(findings.warnings, data.name):
            if message.action != "none" or (message in data.warnings and message.option == "use"):
                told.done.append(message)
            elif message.kind == "tiny-class" or message in (*data.checks, *data.warnings):
                told.warnings.append(message)
            else:
                told.fine_print.append(message)
        return told


def of_one_column(findings: Findings) -> Iterator[Message]:
    """No check can tell a strong cause from a column that is often filled in afterwards."""
    choice = findings.recommended
    is_told = any(each.kind == "decisive" for each in findings.checks)
    if is_told or not (choice and choice.is_proven and choice.columns):
        return
    for name, share in choice.ranked.items():
        if share >= _DOMINANT and len(choice.chosen.data.features) > 1:
            yield Message(
                f"The model rests mostly on {name}. If that is not known before "
                f"{choice.trained.target} is, give ",
                Option("drop", name),
                ".",
                kind="dominant",
                columns=[name],
            )


def _left_out_by_the_user(plan: Plan) -> Iterator[Message]:
    asked = plan.choice and plan.choice.asked
    if asked and (names := asked.options.get("drop")):
        yield Message(f"You left out {joined([*map(str, names)], _MOST_NAMED)}.")


def _without_name(warnings: list[str], name: str) -> Iterator[Message]:
    """A comparison has one data set, so its name tells nothing."""
    for message in map(Message, warnings):
        first, *rest = message.parts
        if isinstance(first, str):
            first = first.removeprefix(f"{name}: ")
        yield Message(
            first, *rest, kind=message.kind, columns=message.columns, action=message.action
        )


def _top(effect: Effect) -> str:
    """Say for which of a column's values the prediction is highest."""
    places = effect.at_the_top
    if not places:
        return ""
    best = effect.values[effect.predictions.argmax()]
    if isinstance(best, str):
        return joined([str(effect.values[place]) for place in places], 3)
    is_low, is_high = places[0] == 0, places[-1] == len(effect.values) - 1
    if is_low and is_high:
        return "when low or high"
    if is_low or is_high:
        return "when low" if is_low else "when high"
    return f"near {amounts.among(float(best), map(float, effect.values), 4)}"


def _share(share: float) -> str:
    return "under 1%" if share < 0.005 else f"{share:.0%}"
