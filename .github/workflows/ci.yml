name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The upgrade test runs the last release.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2 # For an S3 server, Compose and the newest Python.
      - name: Install the servers
        run: sudo apt-get update && sudo apt-get install -y postgresql pgbouncer redis-server texlive-latex-recommended
      - name: Fetch the base images
        run: for image in python:3.12-slim postgres:18 redis:8; do docker pull "$image"; done
      # Tests download nothing, so the catalogue's files are fetched first.
      - name: Fetch the data
        run: |
          make .venv/installed-dev
          .venv/bin/bdra check selectors
          .venv/bin/bdra check pca-mnist
          echo "BDRA_DATA=$HOME/.cache/bdra/data" >> "$GITHUB_ENV"
      - run: .ci/run
      - run: make test-compose # Its faults too, for which .ci/run has no time.

  # What needs no server: the methods' tests, and the demo on local processes.
  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install . pytest pytest-timeout
      - run: pytest tests/library/methods --ignore-glob "*/test_torch.py" -m "not slow and not torch"
      - run: bdra run demo
