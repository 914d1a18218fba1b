"""The methods paragraph: what a paper must say for the run to be repeated."""

from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import version

from bdra.evaluation.pooling import BLOCKS
from bdra.evaluation.trial import SEARCH_FOLDS
from bdra.methods.method import Method, Params, spell
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.planning.plan import Candidate, DatasetProfile, Plan
from bdra_scheduler.wording import counted, joined

_CHOICE = (
    " The recommended method's error and interval are from Tsamardinos et al.'s bootstrap bias "
    "correction: the choice is repeated on resamples of the tested rows, and scored on those left "
    "out."
)


_RESERVED = (
    " A random half of the tested rows had no part in any choice. The recommended method's figures "
    "and bootstrap intervals are from that half."
)


def paragraphs(findings: Findings, *, with_settings: bool = True) -> list[str]:
    """Without settings, it leaves out every method's parameters and version."""
    plan = findings.summary.plan
    datasets = [
        f"{data.name} ({data.rows:,} rows, {counted(len(data.features), 'feature')}, "
        f"{_target(data)}, content hash {data.digest[:12]})"
        for data in plan.datasets
    ]
    preprocessors = {each.preprocessor.name: _preprocessor(each) for each in plan.all_methods}
    models = {each.model.name: _model(each) for each in plan.all_methods}
    data, settings, statistics, software = (
        f"The data: {joined(datasets, len(datasets))}. {_splits(plan)} All methods had the same "
        f"splits, drawn with seed {plan.seed}. Every step was fitted on the training part alone.",
        f"Preprocessors: {'; '.join(preprocessors.values())}. "
        f"Models: {'; '.join(models.values())}.",
        _statistics(findings),
        _software(findings),
    )
    return [data, settings, statistics, software] if with_settings else [data, statistics]


def _target(data: DatasetProfile) -> str:
    return f"{len(data.classes)} classes" if data.classes else "a number to predict"


def _splits(plan: Plan) -> str:
    how = plan.resampling
    drawn = "stratified" if how.stratify else "unstratified"
    share = f"{100 * how.test_fraction:g}%"
    design = {
        "holdout": f"{counted(how.repeats, f'{drawn} random hold-out')} of {share}",
        "kfold": f"{counted(how.repeats, 'round')} of {drawn} {how.folds}-fold cross-validation",
        "loo": "leave-one-out cross-validation",
    }[how.kind]
    fixed = [data.name for data in plan.datasets if data.has_own_splits]
    filed = [data.name for data in plan.datasets if data.fixed_test and not data.time]
    timed = [
        f"{data.name} (by {data.time}, at {counted(len(data.cuts) or 1, 'cut')})"
        for data in plan.datasets
        if data.time
    ]
    grouped = [f"{data.name} (by {data.group})" for data in plan.datasets if data.group]
    weighted = [f"{data.name} (by {data.weight})" for data in plan.datasets if data.weight]
    costs = [
        f"{cost:g} for {label} in {data.name}"
        for data in plan.datasets
        for label, cost in zip(data.classes, data.costs, strict=False)
        if cost != 1
    ]
    sentences = [f"Error was estimated by {design}."] if len(fixed) < len(plan.datasets) else []
    if plan.race:
        rungs = (
            f"{f'{rung.rows:,}' if rung.rows else 'all'} rows and {counted(rung.splits, 'split')}"
            for rung in plan.race.rungs
        )
        sentences.append(
            f"The methods raced over rungs of {'; '.join(dict.fromkeys(rungs))}. Each one's "
            "figures are from the last rung that it entered."
        )
    for items, sentence in (
        (filed, "A fixed test file was used for {}."),
        (timed, "The latest rows were tested by models of all earlier rows in {}."),
        (grouped, "No group of rows was split in {}."),
        (weighted, "Fits and scores were weighted in {}."),
        (costs, "Missing a row cost {}, and otherwise 1."),
    ):
        if items:
            sentences.append(sentence.format(joined(items, len(items))))
    return " ".join(sentences)


def _preprocessor(candidate: Candidate) -> str:
    pipeline = candidate.pipeline
    search = pipeline.searched("preprocessor")
    name = candidate.preprocessor.name
    return _describe(name, pipeline.preprocessor, search, [{}], pipeline.metric)


def _model(candidate: Candidate) -> str:
    pipeline = candidate.pipeline
    search = pipeline.searched("model")
    name = candidate.model.name
    return _describe(name, pipeline.learner, search, candidate.configs, pipeline.metric)


def _describe(
    name: str, method: Method, search: Params, configs: list[Params], metric: str | None
) -> str:
    varied = {key for config in configs for key in config} if configs[1:] else set()
    unfixed = varied | search.keys()
    fixed = {k: v for k, v in method.params.items() if k not in unfixed and v is not None}
    parts = [] if method.kind == name else [method.kind]
    if fixed:
        parts.append(_spaced(fixed))
    if varied:
        parts.append("averaged over " + " and ".join(f"[{_spaced(each)}]" for each in configs))
    if search:
        chosen = f"chosen for {metric}" if metric else "chosen"
        parts.append(f"{_spaced(search)} {chosen} by inner {SEARCH_FOLDS}-fold cross-validation")
    return f"{name} ({', '.join(parts)})" if parts else name


def _spaced(values: Mapping[str, object]) -> str:
    return ", ".join(spell({key: value}) for key, value in values.items())


def _statistics(findings: Findings) -> str:
    datasets = findings.summary.plan.datasets
    text = "A method's configurations were averaged within a split."
    if findings.summary.plan.has_one_large_split:
        text += f" Intervals (95%) and paired t-tests are over {BLOCKS} blocks of the tested rows."
    elif not all(data.has_own_splits for data in datasets):
        text += (
            " Intervals (95%) and two-sided paired t-tests over splits use Nadeau and Bengio's "
            "variance, (1/n + test rows/training rows) times the sample variance."
        )
    if any(data.cuts for data in datasets):
        text += " Over periods, intervals (95%) and paired t-tests take each period as one value."
    if not datasets[0].classes:
        text += (
            " Losses were pooled over the splits. An interval is on their logarithm, and at least "
            f"as wide as that over {BLOCKS} blocks of the tested rows. A fixed test file is tested "
            "by those blocks."
        )
    elif (
        any(data.fixed_test for data in datasets) and not findings.summary.plan.has_one_large_split
    ):
        text += " On a fixed test file, intervals are Wilson's, and the t-test is paired over rows."
    text += " Holm's correction was applied to the pairs of each data set, at the 5% level."
    if findings.across:
        text += " Across data sets, pairs had Wilcoxon's signed-rank test with Holm's correction."
    if findings.across and findings.across.friedman:
        text += " Ranks had Friedman's test in Iman and Davenport's form, and Nemenyi's."
    if choice := findings.summary.plan.choice:
        text += _RESERVED if choice.reserves else _CHOICE
    return text


def _software(findings: Findings) -> str:
    summary = findings.summary
    places = defaultdict(list)
    origins = {origin for method in summary.methods for origin in method.origins}
    for release, backend, device, libraries in sorted(origins):
        places[release, libraries].append(f"{backend} on {device}")
    computed = [
        f"bdra {release} ({', '.join(each)}) with {libraries or 'libraries that were not recorded'}"
        for (release, libraries), each in places.items()
    ]
    methods = summary.plan.versions
    return (
        f"Results were computed by {'; and by '.join(computed) or 'nothing yet'}. The methods' "
        f"versions were {_spaced(dict(sorted(methods.items())))}. The statistics are by bdra "
        f"{version('bdra')} with scipy {version('scipy')}."
    )
