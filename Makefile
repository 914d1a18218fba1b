PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick migration test test-install test-compose test-gpu lint site benchmarks servers

demo: .venv/installed
	$(BIN)/bdra example
	$(BIN)/bdra compare tumours.csv --target diagnosis --save tumours.json

test: .venv/installed-dev servers
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not install and not compose"

quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not install and not compose and not server and not slow"

# Installs the wheel, the repository, the lowest versions and the extra torch,
# each in a clean environment.
test-install: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m install

# Builds the image, and runs docker-compose.yml through an upgrade and faults.
test-compose: .venv/installed-dev servers
	$(BIN)/pytest -m compose tests/compose

# Needs only the library's dependencies, pytest and a CUDA build of torch.
test-gpu:
	$(PYTHON) -m pytest tests/library/methods/networks/test_torch.py
	$(PYTHON) -m benchmarks.gpu

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: .venv/installed-dev
	$(BIN)/python docs/generate.py
	rm -rf build/manual
	mkdir -p build/manual
	cp -r README.md CONTRIBUTING.md LICENSE docs build/manual
	$(BIN)/mkdocs build

migration: .venv/installed
	$(BIN)/python -m bdra_db.migrations "$(or $(TITLE),$(error Say what it does: TITLE="Add a column"))"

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
