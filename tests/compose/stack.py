"""The project's own Compose file on a real engine, and the faults that need containers."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import sqlalchemy as sa

from bdra_db import workers
from bdra_db.database import Database
from bdra_db.schema import tasks
from bdra_worker.outages import with_retries
from tests.compose.images import base_images, docker
from tests.conftest import require_program
from tests.servers import ROOT, free_port, wait_for

LEASE = 4
BDRA = [sys.executable, "-m", "bdra_scheduler"]


@contextlib.contextmanager
def built_stack(folder):
    """Its images are built, and nothing runs. Whatever it makes is removed afterwards."""
    project = f"bdra-test-{secrets.token_hex(3)}"
    with (
        base_images(project, folder) as images,
        contextlib.closing(Stack(project, folder, images)) as stack,
    ):
        stack.compose("--profile", "cli", "build")
        yield stack


class Stack:
    def __init__(self, project, folder, images):
        self.project, self.checkout = project, folder / "checkout"
        self.files = folder / "my: files"
        self.files.mkdir()
        self.files.chmod(0o777)
        self.ports = {name: free_port() for name in ("postgres", "redis", "flower", "web")}
        self._check_out()
        settings = images | {f"BDRA_{name.upper()}_PORT": n for name, n in self.ports.items()}
        settings |= {"COMPOSE_PROJECT_NAME": project, "BDRA_TORCH_INDEX": "none"}
        settings |= {
            "BDRA_FILES": self.files,
            "BDRA_ALLOW": "troubles",
            "BDRA_LEASE_SECONDS": LEASE,
        }
        (self.checkout / ".env").write_text("".join(f"{k}='{v}'\n" for k, v in settings.items()))
        (plugins := folder / "docker/cli-plugins").mkdir(parents=True)
        (plugins / "docker-compose").symlink_to(require_program("docker-compose"))
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("BDRA_")}
        self.environment |= {"DOCKER_CONFIG": str(plugins.parent), "USER": "tester"}
        self.db, self._untagged_before = None, self._untagged()
        self._volumes = []

    def _check_out(self):
        """With the line ends that Git for Windows may give."""
        names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
        for name in filter(None, names.split("\0")):
            (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.checkout / name)
        for name in ("worker/Dockerfile", "worker/make-secrets.sh", "worker/with-secrets.sh"):
            (self.checkout / name).write_text((ROOT / name).read_text(), newline="\r\n")
        shutil.copy(ROOT / "tests/estimators/troubles.py", self.checkout / "estimators")
        shutil.copy(
            ROOT / "tests/compose/override.yml", self.checkout / "docker-compose.override.yml"
        )

    def compose(self, *arguments, check=True):
        options = {"cwd": self.checkout, "env": self.environment, "stdin": subprocess.DEVNULL}
        return docker("compose", *arguments, check=check, **options)

    def cli(self, *arguments, check=True):
        return self.compose("run", "--rm", "--no-deps", "cli", *arguments, check=check)

    def shell(self, lines):
        options = {"cwd": self.checkout, "env": self.environment, "stdin": subprocess.DEVNULL}
        return subprocess.check_output(["bash", "-ec", lines], text=True, **options)

    def start_servers(self, *, as_released=False):
        """The disk is in memory, so a container outside the project keeps it through a `down`."""
        files = ["docker-compose.yml", "docker-compose.override.yml"]
        files += ["tests/compose/released.yml"] * as_released
        self.compose(
            *(f"--file={each}" for each in files), "up", "-d", "--wait", "postgres", "redis"
        )
        disk = f"--volume={self.project}_postgres:/disk"
        self.run("disk", disk, "--user=root", "--entrypoint=sleep", self.image(), "infinity")
        self.db = Database(self.urls()["BDRA_DB"])

    def run(self, name, *arguments):
        """A container that Compose does not know of."""
        labelled = f"--name={self.project}-{name}", f"--label=outside={self.project}"
        return docker("run", "--detach", *labelled, *arguments)

    def up(self, n_workers):
        self.compose("up", "--detach", "--scale", f"worker={n_workers}")
        names = {container[:12] for container in self.containers("worker")}
        wait_for(lambda: names <= {each.name.partition("@")[2] for each in self.live()}, 600)

    def image(self):
        return f"{self.project}-worker"

    def containers(self, service):
        return self.compose("ps", "--quiet", service).split()

    def secret(self, name):
        return self.compose("exec", "-T", "postgres", "cat", f"/secrets/{name}")

    def urls(self):
        postgres, redis = (
            f"{self.secret(n)}@127.0.0.1:{self.ports[n]}" for n in ("postgres", "redis")
        )
        return {
            "BDRA_DB": f"postgresql+psycopg://bdra:{postgres}/bdra",
            "BDRA_BROKER": f"redis://:{redis}/0",
        }

    def live(self):
        return with_retries(lambda: workers.live(self.db))

    def tasks(self, sweep, state=None):
        def read():
            query = sa.select(*tasks.c["label", "state", "attempt", "failures", "worker", "cause"])
            with self.db.read() as connection:
                return connection.execute(query.where(tasks.c.label.startswith(f"{sweep}:"))).all()

        return [task for task in with_retries(read) if state in (None, task.state)]

    def finishes_as_a_local_run(self, sweep, name):
        """Whether every prediction and score is the same, and is there once."""
        found = json.loads(self.cli("status", name, "--watch", "--json"))
        assert found["results"] == found["expected"]
        options = {
            "cwd": self.files,
            "env": self.environment | {"PYTHONPATH": str(self.checkout / "estimators")},
        }
        run = [*BDRA, "run", sweep, "--out", "local"]  # The containers' user could not replace it.
        subprocess.run(run, check=True, stdout=subprocess.DEVNULL, **options)
        local = subprocess.check_output(
            [*BDRA, "export", name, "--predictions"], text=True, **options
        )
        return self.cli("export", name, "--predictions") == local.strip()

    def close(self):
        if self.db:
            self.db.close()
        if outside := docker("ps", "-aq", "--filter", f"label=outside={self.project}").split():
            docker("rm", "--force", "--volumes", *outside)
        self._note_volumes()
        self.compose("down", "--timeout=1", "--volumes", "--remove-orphans")
        if self._volumes:
            docker("volume", "rm", "--force", *self._volumes)
        docker("rmi", self.image(), check=False)
        if left := self._untagged() - self._untagged_before:  # A new build leaves the last one so.
            docker("rmi", *left, check=False)

    def _note_volumes(self):
        """Compose forgets the volume that an image declares, once its first container is gone."""
        for container in self.containers("postgres"):
            names = "--format={{range .Mounts}}{{.Name}} {{end}}"
            self._volumes += docker("inspect", names, container).split()

    def _untagged(self):
        return set(docker("images", "--quiet", "--filter", "dangling=true").split())

    def cut_off_from_postgres(self):
        self._cut_off("postgres")

    def cut_off_from_redis(self):
        self._cut_off("redis")

    def cut_off_from_both(self):
        self._cut_off("postgres", "redis")

    def _cut_off(self, *servers):
        worker, networks = self.containers("worker")[0], [f"{self.project}_to-{s}" for s in servers]
        for network in networks:
            docker("network", "disconnect", network, worker)
        time.sleep(2.5 * LEASE)
        for network in networks:
            docker("network", "connect", network, worker)

    def kill_container(self):
        docker("restart", "--time=0", self.containers("worker")[0])

    def down_and_up(self):
        n_workers = len(self.containers("worker"))
        self._note_volumes()
        self.compose("down")
        self.up(n_workers)

    def fill_disk(self):
        with self.full_disk():
            time.sleep(2.5 * LEASE)

    @contextlib.contextmanager
    def full_disk(self):
        holder = f"{self.project}-disk"
        docker("exec", holder, "dd", "if=/dev/zero", "of=/disk/filler", "bs=1M", check=False)
        try:
            yield
        finally:
            docker("exec", holder, "rm", "/disk/filler")


FAULTS = [
    Stack.cut_off_from_postgres,
    Stack.cut_off_from_redis,
    Stack.cut_off_from_both,
    Stack.kill_container,
    Stack.fill_disk,
    Stack.down_and_up,
]
