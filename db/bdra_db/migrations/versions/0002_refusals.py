"""Let a failed task record that its input was at fault."""

import sqlalchemy as sa

from bdra_db.migrations import altering

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with altering("tasks") as table:
        table.add_column(sa.Column("refusal", sa.Text))
