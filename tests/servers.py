"""Real servers on free loopback ports, thrown away afterwards. The benchmarks use them too."""

import contextlib
import itertools
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

import psycopg
import redis

ROOT = Path(__file__).parents[1]
TOOLS = ROOT / ".venv/tools/bin"
PASSWORD = "s3cret-of-the-tests"
_NOT_ROOT = {"user": "postgres"} if os.geteuid() == 0 else {}
"""Database servers refuse to run as root."""


def find_program(name):
    """The tests' own tools come first: a system's docker-compose may be the retired version 1."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [TOOLS, os.environ["PATH"], *debian, "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


_PORTS = itertools.cycle(random.SystemRandom().sample(range(20_000, 32_000), 12_000))


def free_port():
    """Below the ports of outgoing connections, one of which could take it before the server."""
    while True:
        port = next(_PORTS)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition, seconds=120, pause=0.05):
    """Poll until ``condition`` gives something true. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} stayed false for {seconds} s")
        time.sleep(pause)
    return found


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _servers_folder():
    folder = Path(tempfile.mkdtemp())
    if _NOT_ROOT:
        shutil.chown(folder, **_NOT_ROOT)
    return folder


class Postgres:
    def __init__(self, password=PASSWORD, *, flushes=True):
        """After a crash, one that ``flushes`` first syncs every file of every test's database."""
        self._fsync = "on" if flushes else "off"
        self.port, self._password, self._numbers = free_port(), password, count()
        self._folder = _servers_folder()
        self.log = self._folder / "log"
        (self._folder / "password").write_text(password)
        options = ["-U", "bdra", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"]
        self._run("initdb", "-D", "data", *options)
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-w", "-t", "240", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As in a crash: it recovers from its log when it starts."""
        self._run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")

    def new_database(self, name=None):
        name = name or f"test{next(self._numbers)}"
        server = f"bdra:{self._password}@127.0.0.1:{self.port}"
        with psycopg.connect(f"postgresql://{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://{server}/{name}"

    def close(self):
        with contextlib.suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [find_program(program), *arguments]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True, **_NOT_ROOT)


class Pooler:
    """PgBouncer in front of a `Postgres`. Each transaction gets another of its sessions."""

    def __init__(self, postgres):
        self.port, self._postgres, self._folder = free_port(), postgres, _servers_folder()
        (self._folder / "users").write_text(f'"bdra" "{PASSWORD}"\n')
        (self._folder / "pooler.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        command = [find_program("pgbouncer"), "--quiet", "pooler.ini"]
        self._process = subprocess.Popen(command, cwd=self._folder, **_NOT_ROOT)
        wait_for(lambda: listens(self.port))

    def new_database(self):
        return self._postgres.new_database().replace(f":{self._postgres.port}/", f":{self.port}/")

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)


class MySQL:
    def __init__(self):
        self.port, self._folder = free_port(), _servers_folder()
        self._numbers = count()
        server = [find_program("mysqld"), "--no-defaults", f"--datadir={self._folder}/data"]
        server += [f"--log-error={self._folder}/log", "--innodb-flush-method=nosync"]
        server += [
            "--skip-log-bin",
            "--performance-schema=OFF",
            "--innodb-file-per-table=OFF",
            "--user=root",
        ]
        subprocess.run([*server, "--initialize-insecure"], check=True)
        address = [f"--port={self.port}", "--bind-address=127.0.0.1", "--mysqlx=OFF"]
        self._process = subprocess.Popen([*server, *address, f"--socket={self._folder}/socket"])
        wait_for(lambda: listens(self.port))

    def connect(self):
        """To a new database."""
        import pymysql

        connection = pymysql.connect(host="127.0.0.1", port=self.port, user="root")
        name = f"test{next(self._numbers)}"
        connection.query(f"CREATE DATABASE {name}")
        connection.select_db(name)
        return connection

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)


class Redis:
    def __init__(self, certificate=None):
        """With a certificate, whose file also has its key, it speaks only TLS."""
        self.port, self._certificate = free_port(), certificate
        scheme = "rediss" if certificate else "redis"
        self.url = f"{scheme}://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--requirepass", PASSWORD]
        if self._certificate:
            options += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            options += ["--tls-cert-file", self._certificate, "--tls-key-file", self._certificate]
        self.process = subprocess.Popen(
            [find_program("redis-server"), *options, "--save", ""], stdout=subprocess.DEVNULL
        )
        wait_for(lambda: listens(self.port))

    def stop(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    close = stop
