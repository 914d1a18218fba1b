"""The base images: the public ones if the engine has them, and otherwise stand-ins."""

import contextlib
import shutil
import ssl
import subprocess
from pathlib import Path

from tests.conftest import require_program

PUBLIC = {"python": "python:3.12-slim", "postgres": "postgres:18", "redis": "redis:8"}
PROGRAMS = "python=3.12", "pip", "postgresql=18", "redis-server=8"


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
    if all(docker("images", "--quiet", name) for name in PUBLIC.values()):
        yield {}
        return
    names = {kind: f"{project}-stand-in:{kind}" for kind in (*PUBLIC, "base")}
    try:
        _import_base(folder / "root", names["base"])
        for kind in PUBLIC:
            flags = "--build-arg", f"BASE={names['base']}", "--target", kind, "--tag", names[kind]
            docker("build", "--force-rm", *flags, Path(__file__).with_name("stand-ins"))
        yield {f"BDRA_{kind.upper()}_IMAGE": names[kind] for kind in PUBLIC}
    finally:
        docker("rmi", *names.values(), check=False)


def _import_base(root, name):
    """debootstrap must be run as root."""
    debian = [require_program("debootstrap"), "--variant=minbase", "bookworm", root]
    subprocess.run(debian, check=True, stdout=subprocess.DEVNULL)
    conda = [require_program("micromamba"), "create", "--quiet", "--yes", "--channel=conda-forge"]
    conda += ["--prefix", root / "opt/programs", "--relocate-prefix", "/opt/programs"]
    subprocess.run([*conda, *PROGRAMS], check=True)
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/certificates.pem")
    with subprocess.Popen(["tar", "-cC", root, "."], stdout=subprocess.PIPE) as archive:
        docker("import", "-", name, stdin=archive.stdout)
    shutil.rmtree(root)
