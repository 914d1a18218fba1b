"""urllib's requests are answered in this process, in the forms that OpenML's replies have."""

import gzip
import hashlib
import io
import json
import urllib.request
from email.message import Message
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.response import addinfourl

import pytest
import sklearn

from bdra_scheduler.planning import sweep
from tests.tables import as_arff, students

pytestmark = pytest.mark.usefixtures("inline")
RECORDED = Path(sklearn.__file__).parent / "datasets/tests/data/openml"


class OpenML(urllib.request.BaseHandler):
    def __init__(self):
        self.files, self.is_reachable = {}, True

    def default_open(self, request):
        assert request.timeout <= 60
        if not self.is_reachable:
            raise URLError("no route")
        if (content := self.files.get(request.selector)) is None:
            refusal = io.BytesIO(b'{"error": {"code": "111", "message": "Unknown dataset"}}')
            raise HTTPError(request.full_url, 412, "Precondition Failed", Message(), refusal)
        return addinfourl(io.BytesIO(content), Message(), request.full_url, 200)

    def answer(self, path, content):
        self.files[f"/api/v1/json/{path}"] = json.dumps(content).encode()

    def add(self, number, target="result", text=str):
        table = students(40, number).assign(row=lambda table: table.index % 7)
        path, arff = f"/data/v1/download/{number}", text(as_arff(table)).encode()
        self.files[path] = arff
        about = {"name": "students", "version": "1", "status": "active", "description": ""}
        about |= {"format": "ARFF", "file_id": str(number), "url": f"https://openml.invalid{path}"}
        about["md5_checksum"] = hashlib.md5(arff).hexdigest()
        columns = [
            {
                "index": str(index),
                "name": name,
                "data_type": "nominal" if name in ("activity", "result") else "numeric",
                "is_target": json.dumps(name == target),
                "is_ignore": "false",
                "is_row_identifier": json.dumps(name == "row"),
                "number_of_missing_values": "0",
            }
            for index, name in enumerate(table)
        ]
        self.answer(f"data/{number}", {"data_set_description": about})
        self.answer(f"data/features/{number}", {"data_features": {"feature": columns}})

    def replay(self, number):
        """The service's own replies, as scikit-learn keeps them for its tests, with fewer rows."""
        folder = RECORDED / f"id_{number}"
        about, columns, arff = (
            gzip.decompress(next(folder.glob(name)).read_bytes())
            for name in (f"*-jd-{number}.*", f"*-jdf-{number}.*", "*.arff.gz")
        )
        about = json.loads(about)["data_set_description"]
        about["md5_checksum"] = hashlib.md5(arff).hexdigest()
        self.answer(f"data/{number}", {"data_set_description": about})
        self.files[f"/api/v1/json/data/features/{number}"] = columns
        self.files[urlsplit(about["url"]).path] = arff


@pytest.fixture(autouse=True)
def server():
    """The opener has no other handler, so no request can leave."""
    opener, mock = urllib.request.OpenerDirector(), OpenML()
    opener.add_handler(mock)
    for number in (1, 2):
        mock.add(number)
    mock.answer("study/9", {"study": {"data": {"data_id": ["2", "1"]}}})
    urllib.request.install_opener(opener)
    yield mock
    urllib.request.install_opener(None)


def write(entry):
    Path("s.toml").write_text(f'models = [{{ kind = "majority" }}]\n[[datasets]]\n{entry}')
    return "s.toml"


@pytest.mark.libraries
def test_a_suite_runs_and_is_then_read_from_the_cache(bdra, server):
    found = bdra("run", write("openml_suite = 9"), "--repeats", 2, "--json").json
    assert [each["dataset"] for each in found["methods"]] == ["students-2", "students-1"]
    server.is_reachable = False
    assert "Nothing is left to do" in bdra("run", "s.toml", "--repeats", 2).err


def test_a_data_set_is_the_same_as_its_file_without_the_identifier():
    Path("t.arff").write_text(as_arff(students(40, 1)))
    file = write('openml = 1\nname = "mine"\n[[datasets]]\npath = "t.arff"\ntarget = "last"')
    fetched, read = sweep.load(file).plan.datasets
    assert (fetched.name, fetched.digest) == ("mine", read.digest)


def test_the_target_may_be_another_column(server):
    server.add(3, target=None)
    for found in sweep.load(write('openml = [1, 3]\ntarget = "activity"')).plan.datasets:
        assert [*found.classes] == ["Club", "None", "TA", "Tutor"]
        assert found.features == ["hours", "height", "result"]


@pytest.mark.parametrize(
    ("number", "classes", "feature", "left_out"),
    [
        (40945, ["0", "1"], "pclass", None),  # Titanic, whose classes are whole numbers.
        (62, None, "hair", "animal"),  # Zoo, whose features are Boolean.
        (1119, ["<=50K", ">50K"], "age", "ID"),
        (292, ["-1", "1"], "X1", None),  # It is sparse.
    ],
)
@pytest.mark.filterwarnings("ignore:OpenML marks its set 292 as deactivated")
def test_recorded_sets_are_read(server, number, classes, feature, left_out):
    server.replay(number)
    [found] = sweep.load(write(f"openml = {number}")).plan.datasets
    assert classes in (None, sorted(found.classes))
    assert feature in found.features
    assert left_out not in found.features


def test_a_value_may_have_a_percent_sign(server):
    server.add(
        3, text=lambda arff: arff.replace("'pass'", "'over 50%'").replace("pass", "'over 50%'")
    )
    [found] = sweep.load(write("openml = 3")).plan.datasets
    assert "over 50%" in found.classes


def test_each_set_that_cannot_be_used_is_named_and_can_be_skipped(bdra, server):
    server.add(3, target=None)
    server.add(4, target="height")
    server.files["/data/v1/download/2"] += b"1,TA,170,pass,0\n"
    _, *faults, _ = bdra("check", write("openml = [1, 2, 3, 4, 5]"), status=2).err.splitlines()
    causes = (
        "md5 checksum",
        "no single column to predict",
        "its target is a number",
        "Unknown dataset",
    )
    for number, (fault, cause) in enumerate(zip(faults, causes, strict=True), 2):
        assert fault.startswith(f"[[datasets]] 1, OpenML {number}: ")
        assert cause in fault
    checked = bdra("check", write("openml = [1, 5]\nskip_unreadable = true"))
    assert "on 1 data set" in checked.out
    assert "Skipped [[datasets]] 1, OpenML 5" in checked.err


def test_a_suite_that_cannot_be_listed_is_not_remembered(bdra, server):
    assert "suite 8 could not be listed" in bdra("check", write("openml_suite = 8"), status=2).err
    server.answer("study/8", {"study": {"data": {"data_id": ["1"]}}})
    assert "on 1 data set" in bdra("check", "s.toml").out
