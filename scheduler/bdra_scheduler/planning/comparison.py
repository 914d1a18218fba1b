"""The sweep that answers "which reduction works on this table?"."""

from bdra.experiment.dataset import Dataset
from bdra.experiment.resampling import Resampling
from bdra.reading.labelled import Labelled
from bdra.statistics.paired import MIN_SPLITS
from bdra_scheduler.planning import blocks, methods, sweep
from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.planning.question import Question

SPLITS = 180
"""As in the paper. Past this the corrected interval hardly narrows."""
FIXED_TEST_SPLITS = 10
"""With a fixed test file, splits differ only in the network's initial weights."""
CORE_SECONDS = 60
"""Half a minute on two cores. The answer must not depend on how many there really are."""


def plan(question: Question, labelled: Labelled, dataset: Dataset) -> tuple[Plan, str | None]:
    """The plan and, if it has fewer splits than usual, why."""
    options, adrs = question.options, question.adrs.model_dump()
    most = options.repeats or (FIXED_TEST_SPLITS if dataset.fixed_test_rows else SPLITS)
    profile = question.profile(labelled, dataset, Resampling.check({"repeats": most}))
    compared = methods.of(
        [{"kind": "adrs", "params": adrs}, {"kind": "pca"}, {"kind": "none"}],
        [
            {"kind": "ann"},
            {"kind": "adrs", "params": adrs, "preprocessors": ["none"]},
            {"kind": "majority", "preprocessors": ["none"]},
        ],
    )
    # A DataFrame has no name, and must not take the place of the one before it.
    name = options.name or profile.name + f"-{profile.digest[:6]}" * (not question.entry.path)

    def with_splits(n: int) -> Plan:
        profiles = [profile.model_copy(update={"splits": n})]
        return sweep.plan(name, options.seed, Resampling(repeats=n), profiles, compared)

    full = with_splits(most)
    if options.repeats:
        return full, None
    per_split = blocks.estimate(full)[1] / most
    repeats = max(int(CORE_SECONDS / per_split), MIN_SPLITS)
    if repeats >= most:
        return full, None
    slow = repeats * per_split > 4 * CORE_SECONDS
    return with_splits(repeats), (
        f"For a table this large, {repeats} splits are used instead of {most}, to save time. "
        "--repeats sets their number." + " For a quicker answer, use --sample." * slow
    )
