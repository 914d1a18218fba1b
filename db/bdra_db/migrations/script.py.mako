"""${message}"""

import sqlalchemy as sa

from bdra_db.migrations import altering

revision = "${up_revision}"
down_revision = "${down_revision}"


def upgrade() -> None:
    # Make the same change in schema.py, and raise its REVISION. Workers of the last release may
    # still be running, so give a new column a server default or let it be null.
    with altering("jobs") as table:
        table.add_column(sa.Column("example", sa.Text))
