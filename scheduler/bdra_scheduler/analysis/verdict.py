"""The answer in plain words. It names a winner only where a corrected test does."""

from bdra.evaluation.statistics import LEVEL
from bdra_scheduler.analysis.across import Across
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.analysis.energy import EnergyCurve
from bdra_scheduler.planning.plan import MANY_SETS
from bdra_scheduler.wording import joined, p_value, with_article

_MOST_ANSWERS = 3


def sentences(summary: Summary, across: Across | None, curves: list[EnergyCurve]) -> list[str]:
    if not summary.methods:
        return ["There are no complete results yet."]
    answered = [] if summary.plan.has_many_sets else curves[:_MOST_ANSWERS]
    answers = [sentence for curve in answered for sentence in curve.answer()]
    if across and across.can_decide:
        return _across(summary, across) + answers
    datasets = dict.fromkeys(method.data.name for method in summary.methods)
    if len(datasets) > MANY_SETS:
        return _untested(summary, len(datasets))
    verdicts = [_on_one(summary, name) for name in datasets]
    if len(verdicts) == 1:
        return answers + verdicts[0][: 2 if answers else None]
    headline = f"The answer is given for each of the {len(verdicts)} data sets."
    return [headline, *(" ".join(verdict[:3]) for verdict in verdicts), *answers]


def _untested(summary: Summary, n_sets: int) -> list[str]:
    """Sum up data sets that are too many to go through one by one."""
    first, *others = summary.plan.methods
    metric = summary.metric
    mean = summary.mean(first.name, lambda method: method.value)
    if mean is not None and metric.is_in_units and not others:
        return [f"{first.name} has results on {n_sets} data sets, each in its own units."]
    if others or mean is None:
        return [f"Of the {n_sets} data sets with results, too few are complete to compare methods."]
    level = f"{metric.title} of {metric.level(mean)}"
    return [f"Across {n_sets} data sets, {first.name} has a mean {level}."]


def _on_one(summary: Summary, dataset: str) -> list[str]:
    learned = [method for method in summary.ranked(dataset) if not method.failed]
    best, *others = [method for method in learned if not method.is_on_a_sample] or learned
    metric = summary.metric
    level = f"{metric.title} of {metric.level(best.value)}"
    level += f" (95% interval {metric.span(best.value_ci)})" if best.value_ci else ""
    if not others:
        return [f"On {dataset}, {best.name} has a mean {level}."]
    pairs = [(other, summary.pair(dataset, best.name, other.name)) for other in others]
    beaten = [other.name for other, pair in pairs if pair and pair.winner == best.name]
    rivals = [other for other in others if other.name not in beaten]
    reasons = {pair and pair.test.untested for _, pair in pairs}
    if len(reasons) == 1 and (reason := reasons.pop()):
        headline = f"On {dataset} the methods cannot be tested: {reason}."
        return [headline, f"{best.name} has the best mean, with {with_article(level)}."]
    if not rivals:
        headline = f"On {dataset}, {best.name} is better than every other method"
        if len(others) + 1 < len(learned):
            headline += " that had all rows"
        elif any(method.failed for method in summary.on(dataset)):
            headline += " that learned"
        elif len(others) + 1 < len(summary.plan.methods):
            headline += " that has results"
        headline += "."
    else:
        names = joined([best.name, *(rival.name for rival in rivals)])
        headline = f"On {dataset} there is no clear winner among {names}."
    found = [headline, f"{best.name} has the best mean, with {with_article(level)}."]
    if beaten and rivals:
        found.append(f"It is better than {joined(beaten)}.")
    return found + [_difference(summary, best, other) for other in (rivals or others[:1])[:4]]


def _difference(summary: Summary, best: MethodResult, other: MethodResult) -> str:
    pair = summary.pair(best.data.name, best.name, other.name)
    if pair is None:
        return f"It shares no finished split with {other.name}."
    if pair.test.untested:
        return f"It was not tested against {other.name}: {pair.test.untested}."
    lead, interval = pair.lead(best.name, summary.metric)
    figures = (
        f"{summary.metric.gap(lead)} (95% interval {summary.metric.span(interval)}, "
        f"Holm's p {p_value(pair.p_holm)})"
    )
    if pair.winner:
        return f"Its lead over {other.name} is {figures}."
    return f"Against {other.name} there is no evidence of a difference: a lead of {figures}."


def _across(summary: Summary, across: Across) -> list[str]:
    first, *others = across.ranks
    pairs = {other: across.pair(first, other) for other in others}
    differ = across.friedman is None or across.friedman.p < LEVEL
    beaten = [other for other, pair in pairs.items() if differ and pair.winner == first]
    sets = f"Across {len(across.datasets)} data sets"
    if len(beaten) == len(others):
        whom = others[0] if len(others) == 1 else "every other method"
        found = [f"{sets}, {first} is better than {whom}."]
    else:
        rivals = joined([first, *(other for other in others if other not in beaten)], 4)
        among = f" among {rivals}" if beaten else ""
        found = [f"{sets} there is no clear winner{among}."]
    mean = f"a mean {across.metric.title} of {across.metric.level(across.means[first])}"
    found.append(f"{first} has the best mean rank, {across.ranks[first]:.2f}, and {mean}.")
    if across.friedman:
        finding = "that the methods differ" if differ else "no evidence that the methods differ"
        found.append(f"Friedman's test finds {finding} (p {p_value(across.friedman.p)}).")
        reach = across.ranks[first] + across.friedman.critical_difference
        behind = [other for other in others if across.ranks[other] > reach]
        if differ and behind:
            found.append(f"Nemenyi's test ranks {first} above {joined(behind)}.")
    if 0 < len(beaten) < len(others):
        found.append(f"By Wilcoxon's test, {first} is better than {joined(beaten)}.")
    pair = pairs[others[0]]
    wins, ties, losses = pair.record(first)
    found.append(
        f"Against {others[0]} ({across.metric.level(across.means[others[0]])}), "
        f"Wilcoxon's test gives p {p_value(pair.p_holm)}. Set by set it wins {wins} and "
        f"loses {losses}, and on {ties} there is no evidence of a difference."
    )
    return found
