"""Open the database that the settings name."""

from bdra.errors import InputError
from bdra.messages import Option
from bdra_db import migrate
from bdra_db.database import Database
from bdra_worker import settings


def connect(*, create: bool = False) -> Database:
    """Only ``create`` makes a SQLite file, so that looking in the wrong folder leaves nothing."""
    db = Database(settings.database_url())
    if db.file and not db.file.exists() and not create:
        raise InputError(
            f"There is no database {db.file}. Go to the folder where the sweep was run, "
            "or name the database with ",
            Option("db"),
            " or BDRA_DB.",
        )
    if db.file and not db.file.parent.is_dir():
        raise InputError(f"The folder {db.file.parent} does not exist. Make it, or mend BDRA_DB.")
    migrate.ensure_current(db)
    return db
