"""This machine's cache of shards. A folder's name says which job of which database it serves."""

import contextlib
import hashlib
import shutil
import time
from pathlib import Path

import platformdirs

from bdra.large.cache import IN_USE_SECONDS, Cache
from bdra_db import jobs
from bdra_db.database import Database
from bdra_worker import settings


def of(db: Database, job_id: int) -> Cache:
    return Cache(_folder(), settings.cache_bytes(), prefix=f"{_key(db)}-{job_id}-")


def tidy(db: Database) -> None:
    """Remove the shards of jobs that were deleted, or that have been at rest for a while."""
    owners = {each: int(each.name.split("-")[1]) for each in _folder().glob(f"{_key(db)}-*")}
    is_busy = jobs.activity(db, set(owners.values())) if owners else {}
    for folder, job in owners.items():
        with contextlib.suppress(FileNotFoundError):
            untouched = time.time() - folder.stat().st_mtime > IN_USE_SECONDS
            if job not in is_busy or (untouched and not is_busy[job]):
                shutil.rmtree(folder, ignore_errors=True)


def _folder() -> Path:
    return platformdirs.user_cache_path("bdra") / "shards"


def _key(db: Database) -> str:
    return hashlib.sha256(str(db.file or db).encode()).hexdigest()[:8]
