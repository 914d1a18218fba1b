import pytest

from tests.compose.images import has_engine
from tests.compose.stack import built_stack
from tests.conftest import require


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    require(has_engine(), "a Docker engine")
    with built_stack(tmp_path_factory.mktemp("compose")) as stack:
        yield stack
