"""Bring a classifier file of an earlier version to today's. No other code knows of those."""

from typing import Any

from pydantic import BaseModel

from bdra.methods.adrs import joining
from bdra.methods.adrs.stored import StoredTable

Json = dict[str, Any]


class _TableParameters(BaseModel):
    """The parameters from which versions 1 to 3 took how a table's counts become probabilities."""

    criterion: str = "evidence"
    priors: str = "observed"


def upgrade(content: Json) -> Json:
    """Return the same classifier in version 4, or raise pydantic's error if it is damaged."""
    version = content.get("version")
    if version not in (1, 2, 3):
        return content
    content = {"costs": [], "steps": []} | content | {"version": 4}
    if version == 1:
        # It read a float32 0.7 as 0.699999988, and may have put a cut at 0.7 to part it from 0.8.
        content["schema"] = {"exact_float32": True}
    if version < 3 or "model" not in content:
        content["model"] = _table(content)
    if version < 3:
        table = content["model"].as_table()
        content["method"] = "none+adrs"
        content["class_rows"] = table.class_rows.astype(int).tolist()
        content["inputs"] = [
            {"name": bins.name, "numeric": bins.numeric, "categories": bins.categories}
            for bins in (feature.bins for feature in table.features)
        ]
    return content


def _table(content: Json) -> StoredTable:
    """A table's keys stood at the top of the file."""
    search = _TableParameters.model_validate(content.get("parameters"))
    names = "search_error", "features", "cells", "trust", "rules"
    stored = StoredTable(
        by_evidence=search.criterion == "evidence",
        equal_priors=search.priors == "equal",
        pooled=content.get("rules") is not None,
        **{name: content[name] for name in names if name in content},
    )
    if content.get("by_rule"):
        return stored
    # A rule took in all neighbouring cells of one class, whatever their probabilities.
    table = stored.as_table()
    boxes = joining.by_group(table.features, table.cell_posteriors.argmax(axis=-1))
    return stored.model_copy(update={"rules": [[list(levels) for levels in box] for box in boxes]})
