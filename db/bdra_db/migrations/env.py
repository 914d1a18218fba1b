"""Alembic's entry: migrate inside the transaction that `bdra_db.migrate` has opened."""

from alembic import context

from bdra_db.schema import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
context.run_migrations()
