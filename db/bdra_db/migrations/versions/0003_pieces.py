"""Store data in pieces, let a job be cancelled between rounds, and record workers' libraries."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

PIECE = 32_000_000
TOO_LARGE = 536_800_000
"""What PostgreSQL could hand to earlier workers stays whole, so that they can finish with it."""


def upgrade() -> None:
    op.add_column("jobs", sa.Column("cancelled", sa.Boolean))
    op.add_column("results", sa.Column("libraries", sa.Text))
    owner = sa.ForeignKey("datasets.digest", ondelete="CASCADE")
    op.create_table(
        "later_pieces",
        sa.Column("digest", sa.Text, owner, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    large = sa.text("SELECT digest, length(parquet) FROM datasets WHERE length(parquet) > :size")
    for digest, size in op.get_bind().execute(large, {"size": TOO_LARGE}).all():
        _split(digest, size)


def _split(digest: str, size: int) -> None:
    copy = sa.text(
        "INSERT INTO later_pieces SELECT digest, :number, substr(parquet, :start, :size) "
        "FROM datasets WHERE digest = :digest"
    )
    for number, start in enumerate(range(PIECE, size, PIECE), 1):
        op.execute(copy.bindparams(number=number, start=start + 1, size=PIECE, digest=digest))
    cut = sa.text("UPDATE datasets SET parquet = substr(parquet, 1, :size) WHERE digest = :digest")
    op.execute(cut.bindparams(size=PIECE, digest=digest))
