PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick kernels migration test test-install test-compose test-upgrade test-gpu lint site manual benchmarks servers

demo: .venv/installed
	$(BIN)/bdra example
	$(BIN)/bdra compare tumours.csv --target diagnosis --save tumours.json
	$(BIN)/bdra show tumours.json

test: .venv/installed-dev servers kernels
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not install and not compose"

quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal --ignore-glob "*/test_torch.py" \
		-m "not (install or compose or server or slow or torch)"

# Compiles them once, where each of the tests' processes would do so at the same time.
kernels: .venv/installed-dev
	$(BIN)/python -m bdra_worker.precompile

# Installs the repository, the lowest versions, the newest Python and the extra torch,
# each in a clean environment.
test-install: .venv/installed-dev servers
	$(BIN)/pytest --numprocesses 2 -m install tests/release/test_install.py

# Builds the image, and runs docker-compose.yml through an upgrade and faults.
test-compose: .venv/installed-dev servers
	$(BIN)/pytest -m compose tests/compose

# The first of those: the image, and an upgrade from the last release in the middle of a sweep.
test-upgrade: .venv/installed-dev servers
	$(BIN)/pytest -m compose tests/compose -k last_release

# For a Python that has bdra, pytest, and CUDA builds of torch and JAX.
test-gpu:
	$(PYTHON) -m pytest tests/library/methods/networks
	$(PYTHON) -m benchmarks.gpu

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: .venv/installed-dev
	$(BIN)/python docs/generate.py
	$(MAKE) manual

# The site, from the pages as they are.
manual:
	rm -rf build/manual
	mkdir -p build/manual
	cp -RL README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs build/manual
	$(BIN)/mkdocs build

migration: .venv/installed
	$(BIN)/python -m bdra_db.migrations "$(or $(TITLE),$(error Say what it does: TITLE="Add a column"))"

benchmarks: .venv/installed-dev servers
	$(PIP) --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks $(ONLY)

servers:
	@sh tests/install-servers.sh

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

# uv takes a fraction of pip's time over torch, and the install tests link their files from its cache.
.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) uv
	$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable ".[dev]"
	touch .venv/installed $@
