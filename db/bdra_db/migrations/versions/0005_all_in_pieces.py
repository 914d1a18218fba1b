"""Store tasks' outputs, rounds' totals and results in pieces, as data sets are."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

PIECE = 32_000_000
ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
OF_A_RESULT = {"series": sa.Text, "iteration": sa.Integer}


def upgrade() -> None:
    _add_pieces("output_pieces", "tasks", "output", {"id": ID})
    _add_pieces("total_pieces", "rounds", "total", {"job_id": ID, "round": sa.Integer})
    _add_pieces("prediction_pieces", "results", "predictions", OF_A_RESULT)
    _add_pieces("score_pieces", "results", "scores", OF_A_RESULT)


def _add_pieces(name: str, table: str, column: str, keys: dict[str, Any]) -> None:
    op.create_table(
        name,
        *(sa.Column(key, kind, primary_key=True) for key, kind in keys.items()),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint([*keys], [f"{table}.{key}" for key in keys], ondelete="CASCADE"),
    )
    longest = op.get_bind().scalar(sa.text(f"SELECT max(length({column})) FROM {table}")) or 0
    copy = sa.text(
        f"INSERT INTO {name} SELECT {', '.join(keys)}, :number, "
        f"substr({column}, :start + 1, :size) FROM {table} WHERE length({column}) > :start"
    )
    for number, start in enumerate(range(PIECE, longest, PIECE), 1):
        op.execute(copy.bindparams(number=number, start=start, size=PIECE))
    cut = f"UPDATE {table} SET {column} = substr({column}, 1, :size) WHERE length({column}) > :size"
    op.execute(sa.text(cut).bindparams(size=PIECE))
