"""What a method made of each feature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bdra.methods.adrs.bins import Bins
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card


@dataclass(frozen=True)
class FeatureUse:
    name: str
    type: str
    bins: int | None
    """Of ADRS."""
    levels: list[str]
    """In one fit: a table's levels of it, or a card's rows that use it."""
    kept: float
    """The share of splits that kept it."""


def describe(
    numeric: Mapping[str, bool],
    shown: Table | Card | None,
    bins: Sequence[Bins],
    kept: Mapping[str, float] | None,
) -> list[FeatureUse]:
    """With no ``kept``, the method uses them all."""
    n_bins, levels = {each.name: each.missing_slot for each in bins}, {}
    if isinstance(shown, Table):
        levels = {feature.name: feature.level_names() for feature in shown.features}
    elif shown:
        levels = {name: [str(t) for t in shown.terms if name in t.names] for name in shown.names}
    return [
        FeatureUse(
            name=name,
            type="numeric" if numeric[name] else "categorical",
            bins=n_bins.get(name),
            levels=levels.get(name, []),
            kept=1.0 if kept is None else kept.get(name, 0.0),
        )
        for name in numeric
    ]
