import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bdra_db import StoreError, jobs, migrate, migrations
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_db.schema import REVISION, VERSION_TABLE, datasets, metadata


def test_the_migrations_build_the_schema(db):
    with db.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
    assert migrate.revision(db) == REVISION
    if db.is_sqlite:  # Alembic does not compare this.
        assert counting_tables(db) == {"jobs", "tasks"}


def counting_tables(db):
    query = sa.text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
    with db.read() as connection:
        return set(connection.scalars(query))


def test_the_template_gives_a_migration_that_runs_and_reuses_no_id(db, next_migration):
    def submit(name):
        return jobs.submit(db, NewJob(name, "sweep", "me", {})).id

    jobs.delete(db, last := submit("deleted"))
    next_migration('table.alter_column("owner", nullable=True)')
    migrate.upgrade(db)
    assert migrate.revision(db) > REVISION
    assert submit("new") > last


def test_a_migration_that_would_orphan_rows_changes_nothing(next_migration):
    migrate.upgrade(db := Database("sqlite:///bdra.db"))
    jobs.submit(db, NewJob("s", "sweep", "me", {}, series=[("key", 1)]))
    next_migration('table.get_bind().execute(sa.text("DELETE FROM jobs"))')
    with pytest.raises(StoreError, match="rows of job_series without theirs in jobs"):
        migrate.upgrade(db)
    assert (migrate.revision(db), jobs.get(db, "s").name) == (REVISION, "s")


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


def test_data_too_large_to_back_up_is_cut_into_pieces(empty, monkeypatch, tmp_path):
    folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")
    monkeypatch.setattr(migrate, "SCRIPTS", str(folder))
    step = folder / "versions/0003_pieces.py"
    source = step.read_text()
    for later in (file for file in folder.glob("versions/*.py") if file.name >= step.name):
        later.unlink()
    migrate.upgrade(empty)
    contents = {"large": bytes(range(101)), "small": bytes(100)}
    with empty.write() as connection:
        connection.execute(
            datasets.insert(), [{"digest": d, "parquet": c} for d, c in contents.items()]
        )

    step.write_text(source.replace("536_800_000", "100").replace("32_000_000", "40"))
    migrate.upgrade(empty)

    assert {digest: jobs.data(empty, digest) for digest in contents} == contents
    with empty.read() as connection:
        assert sorted(map(len, connection.scalars(sa.select(datasets.c.parquet)))) == [40, 100]
