"""One suite for both databases."""

import contextlib

import pytest

from bdra_db import migrate
from bdra_db.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, tmp_path):
    url = f"sqlite:///{tmp_path}/bdra.db"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    with contextlib.closing(Database(url)) as db:
        yield db


@pytest.fixture
def db(empty):
    migrate.upgrade(empty)
    return empty
