"""Archives, URLs and folders."""

import contextlib
import functools
import gzip
import http.server
import threading
import tracemalloc
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bdra import InputError, read_table
from bdra.reading import limits, read_labelled
from bdra.reading.cells import Hints
from bdra.reading.source import Shard, Source
from tests.tables import students

TEXT = "x,y\n1,a\n2,b\n"


def zipped(members, name="t.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return name


@pytest.mark.parametrize("name", ["data/t.csv", "t.txt", "t.dat", "t"])
def test_a_zip_gives_its_one_table_whatever_lies_beside_it(name):
    members = {"README.txt": "Read me", name: TEXT, "__MACOSX/data/._t.csv": "\0"}
    assert read_table(zipped(members)).shape == (2, 2)


def test_a_zip_of_several_tables_says_how_to_name_one():
    with pytest.raises(InputError, match=r"'a.csv', 'b.csv'.* (zip://\S+)\.$") as refusal:
        read_table(zipped({"a.csv": TEXT, "b.csv": TEXT + "3,c\n"}))
    url = str(refusal.value).rpartition(" ")[2].removesuffix(".")
    assert (len(read_table(url)), len(read_table(url.replace("a.csv", "*.csv")))) == (2, 5)


@pytest.mark.parametrize("name", ["t.zip", "t.csv.gz", "t.arff.gz"])
def test_a_packed_file_past_the_limit_is_refused_without_being_held(monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_BYTES", 30_000_000)
    content = b"1234567.8," * 99 + b"a\n"
    if name == "t.zip":
        zipped({"t.csv": content * 40_000})
    else:
        Path(name).write_bytes(gzip.compress(content * 40_000, 1))
    tracemalloc.start()
    with pytest.raises(InputError, match="past the limit of 30,000,000 bytes"):
        read_table(name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25_000_000


@pytest.fixture
def site(tmp_path):
    """Python's own web server, which cannot send a part of a file."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    with server, contextlib.ExitStack() as stack:
        stack.callback(server.shutdown)
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.mark.parametrize(
    "url", ["{}/t.csv", "{}/t.csv?raw=1", "{}/t.parquet", "{}/t.zip", "zip://t.csv::{}/t.zip"]
)
def test_a_url_keeps_its_host_and_its_chain(site, url):
    students().to_csv("t.csv", index=False)
    students().to_parquet("t.parquet")
    zipped({"t.csv": Path("t.csv").read_text()})
    assert_frame_equal(read_table(url.format(site)), read_table("t.csv"))
    [shard] = Source(url.format(site)).shards
    as_a_worker_gets_it = Shard.model_validate_json(shard.model_dump_json())
    as_a_worker_gets_it.check_unchanged()
    assert len(as_a_worker_gets_it.read(Hints()).lines) == 200


def test_a_url_that_leads_nowhere_or_holds_a_password_is_refused(site):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_table(f"{site}/gone.csv")
    with pytest.raises(InputError, match="holds a password") as refusal:
        read_table(f"zip://t.csv::{site.replace('//', '//me:secret@')}/t.zip")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("place", ["events", "events/*/*/*.parquet"])
def test_a_partitioned_folders_names_are_columns(place):
    table = students().assign(year=[2023, 2024] * 100).replace({"TA": "T/A = 1", "Club": None})
    table.to_parquet("events", partition_cols=["year", "activity"], index=False)
    data = read_labelled(place, "result")
    found = data.features.assign(result=data.labels).astype({"activity": object, "result": object})
    ordered = [t[table.columns].sort_values(["height", "hours"]).fillna("") for t in (found, table)]
    assert ordered[0].to_numpy().tolist() == ordered[1].to_numpy().tolist()


def test_each_file_of_a_folder_has_its_own_form_and_decimal_mark(saved):
    saved("x;y\n1,5;a\n1.250;b\n", "0.csv")
    saved("Y,X\na,2.5\nb,1.250\n", "1.csv")
    saved("", "2.csv")
    pd.DataFrame({"x": [7], "y": ["a"]}).to_parquet("3.parquet")
    assert read_table(".")["x"].tolist() == [1.5, 1250, 2.5, 1.25, 7]
