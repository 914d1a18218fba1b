"""The splits on which one method's error is estimated."""

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.errors import InputError
from bdra.large.dataset import HoldOut
from bdra.messages import Option
from bdra_scheduler.options import Options
from bdra_scheduler.planning import sweep
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.plan import Candidate, GridPoint, Plan, derived_name
from bdra_scheduler.planning.question import Question

LEAVE_ONE_OUT_ROWS = 2000
REPEATS = 30


def plan(question: Question, table: Arranged, resampling: Resampling) -> Plan:
    """An evaluation is a sweep of one method."""
    profile = question.profile(table, resampling)
    pipeline = question.pipeline
    preprocessor, model = (GridPoint(entry=kind.rpartition(".")[2]) for kind in pipeline.kinds)
    only = Candidate(preprocessor=preprocessor, model=model, pipelines=[pipeline], configs=[{}])
    made = sweep.plan("evaluate", question.options.seed, resampling, [profile], [only])
    name = derived_name("evaluate", profile.name, made.model_dump(mode="json"))
    return made.model_copy(update={"name": name})


def hold_outs(options: Options, rows: int) -> list[HoldOut]:
    """Return the splits for large data."""
    size = _holdout_size(options.holdout or max(rows // 10, 1), rows)
    return [HoldOut(size=size, seed=options.seed, iteration=i) for i in range(options.repeats or 1)]


def in_proportion(options: Options, dataset: Dataset) -> Resampling:
    """Return hold-outs that keep the classes' shares."""
    share = min(max(0.1, dataset.target.n_scores / len(dataset)), 0.5)
    return Resampling.check({"repeats": options.repeats or REPEATS, "test_fraction": share})


def as_asked(question: Question, dataset: Dataset) -> Resampling:
    """Leaving one out is the default only for ADRS, which is quick, and for the plain error."""
    options = question.options
    rows = len(dataset)
    size = _holdout_size(options.holdout, rows)
    if dataset.has_own_splits:
        return Resampling(repeats=1)
    target = dataset.target
    if size == 1 and options.holdout and options.top:
        raise InputError("One row has no top share. Give a larger ", Option("holdout"), ".")
    by_error = target.default_metric == "error" and not target.is_to_be_ranked
    if options.metric:
        by_error = options.metric == "error" and not options.top
    plain = by_error and question.pipeline.kinds == ("none", "adrs") and target.weights is None
    if not (plain or options.holdout):
        return in_proportion(options, dataset)
    if size == 1:
        return Resampling(kind="loo")
    repeats = options.repeats or REPEATS
    return Resampling.check({"repeats": repeats, "test_fraction": size / rows, "stratify": False})


def _holdout_size(asked: int | None, rows: int) -> int:
    if asked and asked > rows - 2 and asked > 1:
        raise InputError(
            Option("holdout", subject=True),
            f" must leave 2 of the {rows:,} rows to train on. Lower it.",
        )
    return asked or (1 if rows <= LEAVE_ONE_OUT_ROWS else rows // 10)
