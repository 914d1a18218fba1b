import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bdra_db import StoreError, jobs, migrate, migrations, pieces, results, rounds, schema, tasks
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_db.schema import FINAL_ROUND, REVISION, VERSION_TABLE, datasets, metadata
from bdra_db.tasks import Completion, NewTask
from tests.store.test_store import completion, stored_lengths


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


@pytest.fixture
def held_back(empty, monkeypatch, tmp_path):
    """Migrate up to a step. What it returns runs that step, with pieces of 40 bytes."""
    folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")
    monkeypatch.setattr(migrate, "SCRIPTS", str(folder))

    def before(name):
        step = folder / "versions" / name
        source = step.read_text()
        for later in (file for file in folder.glob("versions/*.py") if file.name >= step.name):
            later.unlink()
        migrate.upgrade(empty)

        def run():
            step.write_text(source.replace("536_800_000", "100").replace("32_000_000", "40"))
            monkeypatch.setattr(pieces, "PIECE_BYTES", 40)
            migrate.upgrade(empty)

        return run

    return before


def test_large_models_totals_and_results_are_cut_into_pieces(empty, held_back):
    run_step = held_back("0005_all_in_pieces.py")
    long, even, short = bytes(range(101)), bytes(range(80)), b"short"
    final = NewTask("k", "model", {"series": "s", "i": 0}, round=FINAL_ROUND)
    job = jobs.submit(empty, NewJob("fit", "fit", "ada", {}, lambda _: [final]))
    claim = tasks.claim_next(empty, job.id, "w", 60)
    row = completion(claim).results[0] | {"predictions": even, "scores": long}
    tasks.save(empty, claim, Completion([row], output=long))
    with empty.write() as connection:
        totals = [{"job_id": job.id, "round": n, "total": v} for n, v in enumerate((long, short))]
        connection.execute(schema.rounds.insert(), totals)

    run_step()

    assert max(stored_lengths(empty)) == 40
    assert rounds.outcome(empty, job.id) == long
    assert [rounds.total(empty, job.id, n) for n in (0, 1)] == [long, short]
    assert [*results.predictions(empty, "s", 1)] == [(0, even, long)]


def test_data_too_large_to_back_up_is_cut_into_pieces(empty, held_back):
    run_step = held_back("0003_pieces.py")
    contents = {"large": bytes(range(101)), "small": bytes(100)}
    with empty.write() as connection:
        connection.execute(
            datasets.insert(), [{"digest": d, "parquet": c} for d, c in contents.items()]
        )

    run_step()

    assert {digest: jobs.data(empty, digest) for digest in contents} == contents
    with empty.read() as connection:
        assert sorted(map(len, connection.scalars(sa.select(datasets.c.parquet)))) == [40, 100]
