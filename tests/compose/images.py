"""The base images: the public ones if the engine has them, and otherwise stand-ins.

A stand-in does what the public image does in the things that docker-compose.yml relies on. It is
Debian, with conda-forge's Python, PostgreSQL and Redis in /opt/programs. No Dockerfile makes them,
since some engines go through every file of the image for each of its lines.
"""

import contextlib
import os
import shutil
import ssl
import subprocess
from pathlib import Path

from tests.conftest import require_program

PUBLIC = "python:3.12-slim", "postgres:18", "redis:8"
PROGRAMS = "python=3.12", "pip", "postgresql=18", "redis-server=8"
UNUSED = "var/cache/apt", "var/lib/apt", "usr/share/doc", "usr/share/locale", "usr/share/man"
UNUSED += "opt/programs/include", "opt/programs/share/terminfo", "opt/programs/share/man"
USERS = """
useradd --system redis
useradd --system postgres
install -d --owner postgres --mode 1777 /var/lib/postgresql
"""
OF_ALL = [
    "ENV PATH=/opt/programs/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "ENV LANG=C.UTF-8",
    "ENV PIP_CERT=/etc/certificates.pem",
]
OF_POSTGRES = [
    "ENV PGDATA=/var/lib/postgresql/data",
    "VOLUME /var/lib/postgresql/data",
    'ENTRYPOINT ["docker-entrypoint.sh"]',
]
"""As in the images of 17 and lower, whose own volume hides that part of ours."""


def docker(*arguments, check=True, **options):
    command = ["docker", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done.stdout.strip()


def has_engine():
    return bool(shutil.which("docker") and docker("version", "-f", "{{.Server.Os}}", check=False))


@contextlib.contextmanager
def base_images(project, folder):
    """Yields the variables that name them."""
    if all(docker("images", "--quiet", name) for name in PUBLIC):
        yield {}
        return
    base, postgres = f"{project}-stand-in:base", f"{project}-stand-in:postgres"
    try:
        _import_base(folder / "root", base)
        container = docker("create", "--stop-signal=SIGINT", base, "postgres")
        try:
            docker("commit", *_changes(OF_POSTGRES), container, postgres)
        finally:
            docker("rm", container)
        yield {"BDRA_PYTHON_IMAGE": base, "BDRA_REDIS_IMAGE": base, "BDRA_POSTGRES_IMAGE": postgres}
    finally:
        docker("rmi", postgres, base, check=False)


def _import_base(root, name):
    """debootstrap must be run as root."""
    debian = [require_program("debootstrap"), "--variant=minbase", "bookworm", root]
    unsynced = os.environ | {"DPKG_FORCE": "unsafe-io"}
    subprocess.run(debian, check=True, stdout=subprocess.DEVNULL, env=unsynced)
    subprocess.run(["chroot", root, "sh", "-ec", USERS], check=True)
    conda = [require_program("micromamba"), "create", "--quiet", "--yes", "--channel=conda-forge"]
    conda += ["--prefix", root / "opt/programs", "--relocate-prefix", "/opt/programs"]
    subprocess.run([*conda, *PROGRAMS], check=True)
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/certificates.pem")
    shutil.copy(Path(__file__).with_name("docker-entrypoint.sh"), root / "usr/bin")
    tar = ["tar", "-cC", root, *(f"--exclude=./{folder}" for folder in UNUSED), "."]
    with subprocess.Popen(tar, stdout=subprocess.PIPE) as archive:
        docker("import", *_changes(OF_ALL), "-", name, stdin=archive.stdout)
    shutil.rmtree(root)


def _changes(instructions):
    return [f"--change={each}" for each in instructions]
