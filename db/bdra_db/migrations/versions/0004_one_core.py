"""Give results their new keys, restate what jobs and tasks hold, and add two tables.

A key used to hash some parameters even at their defaults, and a version for weights and costs. It
now hashes a pipeline with only the parameters that are set. This file has its own copy of both
ways, so that it gives the same keys whatever later releases do.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Json = dict[str, Any]

DEFAULTS: dict[str, Json] = {
    "adrs": {
        "bins": "auto",
        "missing": "pseudo-bin",
        "direction": "forward",
        "technique": "winding",
        "criterion": "evidence",
        "priors": "observed",
        "max_cells": None,
        "output": "select",
    },
    "pca": {"energy": 0.9, "scale": True},
    "ann": {
        "hidden": 10,
        "epochs": 4000,
        "learning_rate": 0.5,
        "momentum": 0.1,
        "min_gradient": 1e-10,
        "random_state": None,
    },
    "mlp": {
        "layers": [256, 256],
        "epochs": 200,
        "learning_rate": 0.001,
        "batch_size": 256,
        "random_state": None,
    },
}
"""Those that keys held."""
WEIGHING = "weights and costs"
EQUAL_PRIORS = {"adrs with equal priors": "1"}
"""Such results get a version of their own, since their scores were not yet real rates."""
NO_LONGER_NEEDED = {WEIGHING, "data in pieces", "detached fits", "classifier file"}
SPLIT_KEYS = {"holdout": ["test_fraction", "stratify"], "kfold": ["folds", "stratify"], "loo": []}

jobs = sa.table(
    "jobs",
    *map(sa.column, ("id", "name", "kind")),
    sa.column("spec", sa.JSON),
    sa.column("needs", sa.JSON),
)
tasks = sa.table(
    "tasks",
    *map(sa.column, ("id", "job_id", "kind", "needs", "state", "worker")),
    sa.column("spec", sa.JSON),
)


def upgrade() -> None:
    _add_comparisons()
    op.create_table(
        "models",
        sa.Column("series", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("file", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    # First, so that a worker that is still running can save nothing under an old key.
    under_way = tasks.c.state.in_(["queued", "running"])
    connection.execute(tasks.update().where(under_way).values(state="waiting", worker=None))

    keys: dict[str, str] = {}
    for job_id in connection.scalars(sa.select(jobs.c.id)).all():
        job = connection.execute(jobs.select().where(jobs.c.id == job_id)).one()
        if job.kind == "sweep" and "datasets" in job.spec:
            spec = _plan(job.spec, keys)
        elif job.kind == "fit" and "trial" in job.spec.get("versions", {}):
            spec = _fit(job.spec)
        else:
            continue  # A fit from before pipelines. The same command starts it again.
        needs = sorted({_needs_text(each) for each in job.needs})
        connection.execute(jobs.update().where(jobs.c.id == job_id).values(needs=needs, spec=spec))
        _restate_tasks(connection, job_id, keys)

    for table in ("results", "job_series") if keys else ():
        rename = sa.text(f"UPDATE {table} SET series = :new WHERE series = :old")
        connection.execute(rename, [{"old": old, "new": new} for old, new in keys.items()])


def _plan(old: Json, keys: dict[str, str]) -> Json:
    """Restate a plan of any earlier release, and add its series' new keys to ``keys``."""
    methods = old["arms"] if "arms" in old else old["methods"]
    cut = old["choice"]["cut"] if old.get("choice") else []
    versions = _needs(_flat(*old["versions"].values()))
    for method in methods + cut:
        [preprocessor] = method["preprocessor"]["steps"]
        for model in method["model"]["steps"]:
            keys.update(_keys(old, preprocessor, model))
            versions |= _version_of_priors(model)
    plan = {key: value for key, value in old.items() if key not in ("version", "arms")}
    plan["methods"] = [_candidate(method) for method in methods]
    plan["versions"] = versions
    if old.get("choice"):
        plan["choice"] = old["choice"] | {"cut": [_candidate(method) for method in cut]}
    return plan


def _keys(plan: Json, preprocessor: Json, model: Json) -> Iterator[tuple[str, str]]:
    """Yield the old and the new key of one configuration on each data set."""
    kinds = [kind for step in (preprocessor, model) for kind in _kinds_run(step)]
    versions = _flat(*(plan["versions"][kind] for kind in kinds))
    steps = [
        [s["kind"], s["params"], [*s["search"].items()], s["raw"]] for s in (preprocessor, model)
    ]
    new = _pipeline(preprocessor, model)
    identity = [new["preprocessor"], new["learner"], [*new["search"].items()]]
    resampling = plan["resampling"]
    splits = {key: resampling[key] for key in ("kind", *SPLIT_KEYS[resampling["kind"]])}
    needs = _needs(versions) | _version_of_priors(model)
    for data in plan["datasets"]:
        shared = [data["digest"], None if data["fixed_test"] else splits, plan["seed"]]
        weighing = plan["versions"][WEIGHING] if data.get("weight") or data.get("costs") else {}
        old_key = _digest([*shared, *steps, versions | weighing])
        yield old_key[:32], _digest([*shared, identity, needs])[:32]


def _version_of_priors(model: Json) -> Json:
    priors = model["search"].get("priors") or [model["params"].get("priors")]
    return EQUAL_PRIORS if model["kind"] == "adrs" and "equal" in priors else {}


def _kinds_run(step: Json) -> list[str]:
    """Return a step's kind, with the estimators among its parameters or the ADRS that sizes it."""
    values = [*step["params"].values(), *(v for each in step["search"].values() for v in each)]
    if "." in step["kind"]:
        return [step["kind"], *_estimators_in(values)]
    return [step["kind"], "adrs"] if "adrs" in values else [step["kind"]]


def _estimators_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        kind = value.get("kind")
        if value.keys() <= {"kind", "params"} and isinstance(kind, str) and "." in kind:
            yield kind
        value = [*value.values()]
    if isinstance(value, list):
        for each in value:
            yield from _estimators_in(each)


def _candidate(method: Json) -> Json:
    [preprocessor] = method["preprocessor"]["steps"]
    return {
        role: {"entry": method[role]["entry"], "point": method[role]["point"]}
        for role in ("preprocessor", "model")
    } | {
        "pipelines": [_pipeline(preprocessor, model) for model in method["model"]["steps"]],
        "configs": method["model"]["configs"],
    }


def _pipeline(preprocessor: Json, model: Json, name: str = "") -> Json:
    search = {
        f"{role}.{parameter}": values
        for role, step in (("preprocessor", preprocessor), ("model", model))
        for parameter, values in step["search"].items()
    }
    return {
        "name": name,
        "preprocessor": _method(preprocessor),
        "learner": _method(model),
        "search": search,
    }


def _method(step: Json) -> Json:
    if "." in step["kind"]:
        return {key: step[key] for key in ("kind", "params", "raw")}
    defaults = DEFAULTS.get(step["kind"], {}).items()
    params = dict(item for item in step["params"].items() if item not in defaults)
    return {"kind": step["kind"], "params": params}


def _fit(old: Json) -> Json:
    return _task(old, {}) | {"versions": _needs(old["versions"])}


def _restate_tasks(connection: sa.Connection, job_id: int, keys: dict[str, str]) -> None:
    batch = tasks.select().where(tasks.c.job_id == job_id).order_by(tasks.c.id).limit(1000)
    update = tasks.update().where(tasks.c.id == sa.bindparam("task"))
    last = 0
    while found := connection.execute(batch.where(tasks.c.id > last)).all():
        changes = [
            {"task": row.id, "spec": _task(row.spec, keys), "needs": _needs_text(row.needs)}
            for row in found
        ]
        connection.execute(update, changes)
        last = found[-1].id


def _task(old: Json, keys: dict[str, str]) -> Json:
    spec = dict(old)
    if "models" in spec:
        preprocessor = spec.pop("preprocessor")
        models = spec.pop("models").items()
        spec["pipelines"] = {keys[key]: _pipeline(preprocessor, model) for key, model in models}
    if "recipe" in spec:
        spec["pipeline"] = _pipeline(**spec.pop("recipe"))
    return spec


def _needs(old: Json) -> Json:
    """Raise the version of what all tasks share, so that no earlier worker takes one."""
    return {name: old[name] for name in old if name not in NO_LONGER_NEEDED} | {"trial": "2"}


def _needs_text(old: str) -> str:
    return json.dumps(_needs(json.loads(old)), sort_keys=True)


def _flat(*parts: Json) -> Json:
    return {name: version for part in parts for name, version in part.items()}


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _add_comparisons() -> None:
    """Create the empty table. A service fills it from its folder when it next starts."""
    job_id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "comparisons",
        sa.Column("folder", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("job_id", job_id, sa.ForeignKey("jobs.id", ondelete="SET NULL"), unique=True),
        sa.Column("upload", sa.Text, nullable=False),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("expected", sa.Integer, nullable=False),
        sa.Column("submitted_at", sa.Double, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("fault", sa.Text, nullable=False),
    )
