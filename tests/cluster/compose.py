"""The compose file's services as plain processes, for machines with no Docker engine."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from tests.servers import ROOT, Postgres, find_program, free_port, listens, wait_for


def resolve(*profiles):
    """The file as Compose itself reads it."""
    flags = [flag for profile in profiles for flag in ("--profile", profile)]
    command = [find_program("docker-compose"), *flags, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT))["services"]


class Stack:
    """Only paths, hosts and ports are changed. PostgreSQL's image is stood in for by initdb."""

    def __init__(self, folder):
        self.services, self.folder, self._processes = resolve("cli"), folder, []
        self.redis_port, self.flower_port = free_port(), free_port()
        [line] = re.findall(r"(?m)^ENTRYPOINT (.*)", (ROOT / "worker/Dockerfile").read_text())
        self._entrypoint, self.postgres = json.loads(line), None
        self._places = {
            "/source": str(ROOT),
            "/secrets": str(folder / "secrets"),
            "/files": str(folder),
            "/estimators": str(ROOT / "tests/estimators"),
            "redis:6379": f"127.0.0.1:{self.redis_port}",
            "redis-server": f"redis-server --bind 127.0.0.1 --port {self.redis_port}",
            "0.0.0.0": "127.0.0.1",
            "5555": str(self.flower_port),
        }
        (folder / "secrets").mkdir()

    def up(self, workers):
        self.run("secrets")
        password = Path(
            self._local(self.services["postgres"]["environment"]["POSTGRES_PASSWORD_FILE"])
        )
        self.postgres = Postgres(password.read_text().strip())
        self.url = self.postgres.new_database("bdra")
        self._places["postgres:5432"] = f"127.0.0.1:{self.postgres.port}"
        self.start("redis")
        self.run("migrate")
        for name in ("reconciler", "flower", *["worker"] * workers):
            self.start(name)
        wait_for(lambda: listens(self.redis_port) and listens(self.flower_port))

    def secret(self, name):
        return (self.folder / "secrets" / name).read_text().strip()

    def run(self, name, *command):
        process = self.start(name, *command, stdout=subprocess.PIPE)
        output, _ = process.communicate()
        assert process.returncode == 0, (self.folder / f"{name}.log").read_text()
        return output.decode()

    def start(self, name, *command, stdout=None):
        service = self.services[name]
        entrypoint = service.get("entrypoint") or (self._entrypoint if "build" in service else [])
        settings = {key: self._local(v) for key, v in service.get("environment", {}).items() if v}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                [*map(self._local, [*entrypoint, *(command or service["command"])])],
                env=os.environ | settings | {"PATH": path},
                cwd=self.folder,
                stdout=stdout or log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if self.postgres:
            self.postgres.close()

    def _local(self, text):
        pattern = "|".join(map(re.escape, self._places))
        return re.sub(pattern, lambda found: self._places[found[0]], text.replace("$$", "$"))
