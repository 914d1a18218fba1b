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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the servers
        run: sudo apt-get update && sudo apt-get install -y postgresql redis-server texlive-latex-recommended
      # Tests download nothing, so the catalogue's files are fetched first.
      - name: Fetch the data
        run: |
          make .venv/installed
          .venv/bin/bdra check paper
          .venv/bin/bdra check pca-mnist
          echo "BDRA_DATA=$HOME/.cache/bdra/data" >> "$GITHUB_ENV"
      - run: .ci/run
