"""A prediction over HTTP beside an empty FastAPI route, and pages while a comparison runs."""

import contextlib
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from bdra.data import catalogue
from bdra_scheduler import train
from benchmarks.measuring import print_table, seconds, use_cores
from tests.servers import free_port, listens, wait_for
from tests.tables import houses, tickets
from tests.web.service import Service, submit, wait_until_done

ROUNDS, REQUESTS = 10, 30
METHODS = {
    "credit": ["scorecard", "logistic", "adrs", "forest", "boosting", "pca+ann"],
    "a number": ["scorecard", "linear", "boosting"],
    "dates and text": ["scorecard", "logistic", "boosting"],
}
EMPTY = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.post("/empty")
async def empty(): return {}
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning", access_log=False)
"""


def asker(port, path, token, body):
    """On a bare socket, since an HTTP client's own time would hide the difference."""
    connection = socket.create_connection(("127.0.0.1", port))
    request = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()

    def ask():
        connection.sendall(request)
        answer = b""
        while not answer.endswith(b"}"):
            answer += connection.recv(65536)
        assert answer.startswith(b"HTTP/1.1 200"), answer

    return ask


def predictions(service, cases):
    """Median microseconds. They take turns, so that a slow spell of the machine hits all."""
    port = free_port()
    with subprocess.Popen([sys.executable, "-c", EMPTY, str(port)]) as peer:
        try:
            wait_for(lambda: listens(port))
            asks = {"An empty FastAPI route": asker(port, "/empty", service.token, "{}")}
            for name, (title, case) in cases.items():
                path, body = f"/api/models/{name}/predict", json.dumps({"rows": [case]})
                asks[title] = asker(service.port, path, service.token, body)
            times = {title: [] for title in asks}
            for _ in range(ROUNDS):
                for title, ask in asks.items():
                    times[title] += [seconds(ask) for _ in range(REQUESTS)]
        finally:
            peer.terminate()
    return {title: 1e6 * statistics.median(each) for title, each in times.items()}


def pages(service, table):
    """Each page's seconds, from the start of a comparison to its end."""
    client, times = service.client, []
    name = submit(client, table.read_bytes(), table.name, target="approved").json()["name"]
    start = time.perf_counter()
    while client.get(f"/api/sweeps/{name}").json()["state"] in ("waiting", "running"):
        for path in ("/", "/sweeps", f"/sweeps/{name}", "/models/scorecard"):
            times.append(seconds(lambda: client.get(path).raise_for_status()))  # noqa: B023
        time.sleep(0.5)
    wait_until_done(client, name)
    return times, time.perf_counter() - start


use_cores(2)
with tempfile.TemporaryDirectory() as place:
    folder, credit = Path(place), catalogue.load("credit")
    credit.features.assign(approved=credit.labels).to_csv(
        table := folder / "credit.csv", index=False
    )
    tables = {
        "credit": (pd.read_csv(table), "approved"),
        "a number": (houses(), "price"),
        "dates and text": (tickets(), tickets().columns[-1]),
    }
    cases = {}
    for kind, methods in METHODS.items():
        rows, target = tables[kind]
        case = json.loads(rows.dropna().iloc[0].to_json(date_format="iso"))
        for method in methods:
            name = "scorecard" if not cases else str(len(cases))
            train(rows, target, method=method, out=folder / f"{name}.json")
            cases[name] = f"`{method}`, {kind}", case
    served = [part for name in cases for part in ("--model", f"{name}.json")]
    with contextlib.closing(Service(folder, *served)) as service:
        waits, taken = pages(service, table)
        medians = predictions(service, cases)

empty = next(iter(medians.values()))
print_table(
    ["One row", "Microseconds", "Ratio"],
    [[title, f"{each:,.0f}", f"{each / empty:.2f}"] for title, each in medians.items()],
)
print_table(
    ["Pages fetched", "Median (s)", "Slowest (s)", "The comparison (s)"],
    [[len(waits), f"{statistics.median(waits):.3f}", f"{max(waits):.2f}", f"{taken:.0f}"]],
)
