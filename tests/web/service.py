"""A real `bdra serve`, and what a program does with it. The benchmark uses these too."""

import os
import subprocess
import sys

import httpx

from tests.servers import free_port, wait_for


class Service:
    def __init__(self, folder, *flags, program=(sys.executable, "-m", "bdra_scheduler")):
        self.program = program
        self.folder, self.flags, self.port = folder, flags, free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        command = [*self.program, "serve", "--port", self.port]
        settings = {k: v for k, v in os.environ.items() if not k.startswith("BDRA_")}
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, [*command, *self.flags])),
                cwd=self.folder,
                env=settings | {"XDG_CACHE_HOME": str(self.folder / ".cache")},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        said = self.process.stdout.readline()
        assert said, self.log
        self.link = said.split()[-1]
        self.token = self.link.partition("token=")[2]
        self.client = client_of(self.address, self.token)
        self.client.get("/healthz").raise_for_status()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.process.terminate()
        self.process.wait()


def client_of(address, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=address, headers=headers, timeout=240, trust_env=False)


def submit(client, content, file="students.csv", **options):
    return client.post("/api/comparisons", files={"file": (file, content)}, data=options)


def wait_until_done(client, name):
    def state():
        return client.get(f"/api/sweeps/{name}").json()["state"]

    wait_for(lambda: state() not in ("waiting", "running"), 600, 0.5)
    assert state() == "done", client.get(f"/api/sweeps/{name}/result").text
