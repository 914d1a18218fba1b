"""Keep the web service's comparisons in the database."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _add_comparisons()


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
