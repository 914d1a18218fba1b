PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test test-install test-gpu lint benchmarks servers

demo: .venv/installed
	$(BIN)/bdra run demo

test: .venv/installed-dev servers
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not install"

# Installs the wheel, the repository and the image's steps, each in a clean environment.
test-install: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m install

# Needs only the library's dependencies, pytest and a CUDA build of torch.
test-gpu:
	$(PYTHON) -m pytest tests/library/ann/test_torch.py
	$(PYTHON) -m benchmarks.gpu

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev servers
	$(PIP) --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks $(ONLY)

servers: .venv/installed
	@sh tests/install-servers.sh

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed constraints.txt
	$(PIP) --editable ".[dev]"
	touch $@
