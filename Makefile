# Each target first sets up what it needs in .venv. Another Python: make test PYTHON=python3.15
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# As the app does; see gui/__init__.py.
export OPENBLAS_NUM_THREADS ?= 1
# Without cached bytecode, each launch and each worker process compiles the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test bench bundle pictures

run: $(VENV)/has-app
	$(BIN)/python main.py $(ARGS)

test: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest -q -n auto --dist worksteal $(ARGS)

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

bundle: $(VENV)/has-app
	$(BIN)/python -m installer $(ARGS)

pictures: $(VENV)/has-app
	$(BIN)/python docs/pictures.py
	$(BIN)/python docs/reference.py

$(VENV)/has-app: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and \
		"Hebbscope needs Python 3.15 or later. Name one, as in: make run PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/has-dev $(VENV)/has-bench: $(VENV)/has-%: $(VENV)/has-app
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
