#!/bin/sh
# Install the programs that the tests run, or say how. Without one, its tests skip.
set -eu
missing=""
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || missing="postgresql"
command -v pgbouncer >/dev/null || [ -x /usr/sbin/pgbouncer ] || missing="$missing pgbouncer"
command -v curl >/dev/null || missing="$missing curl"
command -v redis-server >/dev/null || missing="$missing redis-server"
command -v chromium >/dev/null || command -v google-chrome >/dev/null || missing="$missing chromium"
[ -x /usr/sbin/debootstrap ] || ! command -v docker >/dev/null || missing="$missing debootstrap"
kpsewhich booktabs.sty >/dev/null 2>&1 || missing="$missing texlive-latex-recommended"

if [ -n "$missing" ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
elif [ -n "$missing" ]; then
    echo "Some tests will skip. To run them: sudo apt-get install $missing"
fi

# An S3 server, MySQL, the checkers of the compose file and the workflow, and the newest Python.
tools="seaweedfs mysql-server docker-compose actionlint python=3.15"
create="create --quiet --yes --prefix $PWD/.venv/tools --channel conda-forge $tools"
if [ "$(cat .venv/tools/installed 2>/dev/null)" = "$tools" ]; then
    :
elif command -v micromamba >/dev/null; then
    # shellcheck disable=SC2086
    micromamba $create >/dev/null
    echo "$tools" >.venv/tools/installed
else
    echo "Some tests will skip. To run them: micromamba $create"
fi
