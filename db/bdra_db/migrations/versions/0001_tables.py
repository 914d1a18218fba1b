"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _job_id(*, primary_key: bool = False) -> sa.Column[int]:
    job = sa.ForeignKey("jobs.id", ondelete="CASCADE")
    return sa.Column("job_id", _Id, job, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("needs", sa.JSON, nullable=False),
        sa.Column("submitted_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tasks",
        sa.Column("id", _Id, primary_key=True),
        _job_id(),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("needs", sa.Text, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False, server_default="0"),
        sa.Column("failures", sa.Integer, nullable=False, server_default="0"),
        sa.Column("progress", sa.Double, nullable=False, server_default="0"),
        sa.Column("worker", sa.Text),
        sa.Column("deadline", sa.Double),
        sa.Column("cause", sa.Text),
        sa.Column("failed_on", sa.Text),
        sa.Column("output", sa.LargeBinary),
        sa.Index("tasks_by_job", "job_id", "state", "id"),
        sa.Index("tasks_by_state", "state", "deadline"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "rounds",
        _job_id(primary_key=True),
        sa.Column("round", sa.Integer, primary_key=True),
        sa.Column("total", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "datasets",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("parquet", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "job_datasets",
        _job_id(primary_key=True),
        sa.Column("digest", sa.Text, sa.ForeignKey("datasets.digest"), primary_key=True),
    )
    op.create_table(
        "results",
        sa.Column("series", sa.Text, primary_key=True),
        sa.Column("iteration", sa.Integer, primary_key=True),
        sa.Column("n_train", sa.Integer, nullable=False),
        sa.Column("n_test", sa.Integer, nullable=False),
        sa.Column("error", sa.Double, nullable=False),
        sa.Column("n_features", sa.Integer, nullable=False),
        sa.Column("epochs", sa.Integer),
        sa.Column("diverged", sa.Boolean, nullable=False),
        sa.Column("preprocess_seconds", sa.Double, nullable=False),
        sa.Column("train_seconds", sa.Double, nullable=False),
        sa.Column("backend", sa.Text, nullable=False),
        sa.Column("device", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("kept", sa.JSON),
        sa.Column("measures", sa.JSON, nullable=False),
        sa.Column("predictions", sa.LargeBinary, nullable=False),
        sa.Column("scores", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "job_series",
        _job_id(primary_key=True),
        sa.Column("series", sa.Text, primary_key=True, index=True),
        sa.Column("iterations", sa.Integer, nullable=False),
        sa.Column("uses", sa.Integer, nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.Column("offers", sa.JSON, nullable=False),
        sa.Column("deadline", sa.Double, nullable=False),
    )
