import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bdra_db import migrate
from bdra_db.database import Database
from bdra_db.errors import StoreError
from bdra_db.schema import REVISION, VERSION_TABLE, metadata


def test_the_migrations_build_the_schema(db):
    with db.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
    assert migrate.revision(db) == REVISION


def test_a_newer_database_is_refused_untouched(db):
    with db.write() as connection:
        connection.execute(sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    for use in (migrate.upgrade, migrate.ensure_current):
        with pytest.raises(StoreError, match="newer bdra"):
            use(db)
    assert migrate.revision(db) == "9999"


def test_another_programs_tables_are_left_alone(empty):
    with empty.write() as connection:
        connection.execute(sa.text("CREATE TABLE jobs (title TEXT)"))
    with pytest.raises(StoreError, match="another program's table 'jobs'"):
        migrate.upgrade(empty)


def test_a_server_is_migrated_only_when_asked(postgres):
    with pytest.raises(StoreError, match="Run `bdra migrate`"):
        migrate.ensure_current(Database(postgres.new_database()))
