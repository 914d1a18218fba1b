"""Open the database, and choose the workers, that the settings name."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from bdra.devices import INSTALL_TORCH, has_torch
from bdra.errors import InputError
from bdra_db import migrate
from bdra_db.database import Database
from bdra_worker import settings

if TYPE_CHECKING:
    from bdra_scheduler.plan import Plan
    from bdra_scheduler.running import Runner


def connect(*, create: bool = False) -> Database:
    """Only ``create`` makes a SQLite file, so that looking in the wrong folder leaves nothing."""
    db = Database(settings.database_url())
    if db.file and not db.file.exists() and not create:
        raise InputError(
            f"There is no database {db.file}. Go to the folder where the sweep was run, "
            "or name the database with --db or BDRA_DB."
        )
    if db.file and not db.file.parent.is_dir():
        raise InputError(f"The folder {db.file.parent} does not exist. Make it, or mend BDRA_DB.")
    migrate.ensure_current(db)
    return db


def runner(processes: int | None = None, plan: "Plan | None" = None) -> "Runner":
    """Local processes may build the estimators that the user's own ``plan`` names."""
    from bdra_scheduler.running import Runner

    settings.check()
    if broker := settings.broker_url():
        from bdra_worker.broker import for_database

        for_database(broker, Database(settings.database_url()))
        return Runner(connect(), broker)
    if plan and "mlp" in plan.versions and not has_torch():
        raise InputError(f"The model mlp needs torch. {INSTALL_TORCH}")
    settings.device().check()
    return Runner(connect(create=True), None, processes, plan.packages if plan else ())


def allow_imports_from(*folders: Path) -> None:
    """These and the current one go last on the path, so that no stray file hides a package."""
    places = dict.fromkeys(str(folder.resolve()) for folder in (*folders, Path.cwd()))
    sys.path += [place for place in places if place not in sys.path]
