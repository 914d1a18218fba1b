"""Start the next migration from the template: python -m bdra_db.migrations "What it does"."""

import sys

from alembic import command, config

from bdra_db import migrate
from bdra_db.schema import REVISION

if __name__ == "__main__":
    settings = config.Config()
    settings.set_main_option("script_location", migrate.SCRIPTS)
    command.revision(settings, " ".join(sys.argv[1:]), rev_id=f"{int(REVISION) + 1:04}")
