"""The tables. A change here needs a migration, and a new `REVISION`.

Times are seconds since 1970 by the database's clock, so machines need not agree on the time.
"""

from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0005"
VERSION_TABLE = "bdra_version"


class State(StrEnum):
    WAITING = "waiting"
    QUEUED = "queued"
    """Waiting, and its id has been sent to the broker."""
    RUNNING = "running"
    HELD = "held"
    """It leads a job's rounds, and has given up its worker until the open one is done."""
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


CLAIMABLE = (State.WAITING, State.QUEUED)
ACTIVE = (*CLAIMABLE, State.RUNNING)
UNFINISHED = (*ACTIVE, State.HELD)
FINAL_ROUND = -1
"""That of a task whose output is what its whole job is for."""

metadata = MetaData()
_Id = BigInteger().with_variant(Integer, "sqlite")


def _job_id(*, primary_key: bool = False) -> Column[int]:
    job = ForeignKey("jobs.id", ondelete="CASCADE")
    return Column("job_id", _Id, job, nullable=False, primary_key=primary_key)


jobs = Table(
    "jobs",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("spec", JSON, nullable=False),
    Column("needs", JSON, nullable=False),  # The distinct values of its tasks' needs.
    Column("submitted_at", Double, nullable=False),
    Column("cancelled", Boolean),  # Between two rounds, a job has no task to say so.
    sqlite_autoincrement=True,
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", _Id, primary_key=True),
    _job_id(),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("spec", JSON, nullable=False),
    Column("needs", Text, nullable=False),  # JSON with sorted keys, so that it can be compared.
    Column("seconds", Double, nullable=False),  # An estimate.
    Column("round", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempt", Integer, nullable=False, server_default="0"),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("progress", Double, nullable=False, server_default="0"),  # From 0 to 1, as it runs.
    Column("worker", Text),  # Or, while it is queued, the queue.
    Column("deadline", Double),  # When its lease ends, or its message is taken for lost.
    Column("cause", Text),
    Column("failed_on", Text),  # The workers of its failures, a line each.
    Column("output", LargeBinary),
    Column("refusal", Text),  # What to tell the user, if the last failure was their input's.
    Index("tasks_by_job", "job_id", "state", "id"),
    Index("tasks_by_state", "state", "deadline"),
    sqlite_autoincrement=True,  # An id is never used again, so a stale claim matches nothing.
)

# What the outputs of a round's tasks add up to. Those are dropped when this is stored.
rounds = Table(
    "rounds",
    metadata,
    _job_id(primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("total", LargeBinary, nullable=False),
)

datasets = Table(
    "datasets",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("parquet", LargeBinary, nullable=False),
)

job_datasets = Table(
    "job_datasets",
    metadata,
    _job_id(primary_key=True),
    Column("digest", Text, ForeignKey("datasets.digest"), primary_key=True),
)

# A series is the hash of all that determines a result but its iteration.
results = Table(
    "results",
    metadata,
    Column("series", Text, primary_key=True),
    Column("iteration", Integer, primary_key=True),
    Column("n_train", Integer, nullable=False),
    Column("n_test", Integer, nullable=False),
    Column("error", Double, nullable=False),
    Column("n_features", Integer, nullable=False),
    Column("epochs", Integer),
    Column("diverged", Boolean, nullable=False),
    Column("preprocess_seconds", Double, nullable=False),
    Column("train_seconds", Double, nullable=False),
    Column("backend", Text, nullable=False),
    Column("device", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("kept", JSON),
    Column("measures", JSON, nullable=False),
    Column("predictions", LargeBinary, nullable=False),
    Column("scores", LargeBinary, nullable=False),
    Column("libraries", Text),  # The worker's. Earlier releases did not record them.
)

# The classifiers that a report shows, each as its file. They can be fitted again.
models = Table(
    "models",
    metadata,
    Column("series", Text, primary_key=True),
    Column("name", Text, primary_key=True),  # What it is, and which rows it was fitted on.
    Column("file", LargeBinary, nullable=False),
)

# A job keeps every series that it ever planned. One that left its plan has 0 iterations.
job_series = Table(
    "job_series",
    metadata,
    _job_id(primary_key=True),
    Column("series", Text, primary_key=True, index=True),
    Column("iterations", Integer, nullable=False),
    Column("uses", Integer, nullable=False),  # Methods with equal parameters share a series.
)

# What a job that the web service was asked for has beside its sweep: see `bdra_db.comparisons`.
comparisons = Table(
    "comparisons",
    metadata,
    Column("folder", Text, primary_key=True),  # The id of the service's folder that has its files.
    Column("name", Text, primary_key=True),
    # Null once the job is deleted, which tells the service to remove the files, and then this row.
    Column("job_id", _Id, ForeignKey("jobs.id", ondelete="SET NULL"), unique=True),
    Column("upload", Text, nullable=False),
    Column("file", Text, nullable=False),
    Column("fields", JSON, nullable=False),
    Column("expected", Integer, nullable=False),
    Column("submitted_at", Double, nullable=False),
    Column("state", Text, nullable=False),
    Column("fault", Text, nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("slots", Integer, nullable=False),
    Column("offers", JSON, nullable=False),
    Column("deadline", Double, nullable=False),
)


def _pieces_of(owner: Table, name: str) -> Table:
    keys = [*owner.primary_key]
    return Table(
        name,
        metadata,
        *(Column(key.name, key.type, primary_key=True) for key in keys),
        Column("number", Integer, primary_key=True),
        Column("content", LargeBinary, nullable=False),
        ForeignKeyConstraint([key.name for key in keys], keys, ondelete="CASCADE"),
    )


LATER_PIECES = {
    datasets.c.parquet: _pieces_of(datasets, "later_pieces"),
    tasks.c.output: _pieces_of(tasks, "output_pieces"),
    rounds.c.total: _pieces_of(rounds, "total_pieces"),
    results.c.predictions: _pieces_of(results, "prediction_pieces"),
    results.c.scores: _pieces_of(results, "score_pieces"),
}
"""These columns hold only a value's first piece. Use them through `bdra_db.pieces`."""
