BIN := .venv/bin
CONSTRAINTS := $(wildcard constraints.txt)
INSTALL := $(BIN)/python -m pip install $(addprefix -c ,$(CONSTRAINTS))
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal
QUICK_EXTRAS := aws,gcp,azure,dev

# The tests start hundreds of processes, each of which would compile the product again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: venv install run test test-slow test-all check

install: .venv/.installed

run: install
	$(BIN)/piiaudit app

test: .venv/.installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.installed-all
	$(PYTEST) -m slow $(ARGS)

test-all: .venv/.installed-all
	$(PYTEST) $(ARGS)

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/check_complexity.py

# PYTHON=python3.12 chooses the interpreter. A .venv that has a supported one is left as it is.
venv:
	@scripts/make_venv.sh

.venv/.installed: pyproject.toml requirements.txt $(CONSTRAINTS) | venv
	$(INSTALL) -e .
	touch $@

.venv/.installed-dev: pyproject.toml requirements.txt $(CONSTRAINTS) | venv
	$(INSTALL) -e ".[$(QUICK_EXTRAS)]"
	touch $@ .venv/.installed

.venv/.installed-all: pyproject.toml requirements.txt $(CONSTRAINTS) | venv
	$(INSTALL) -e ".[$(QUICK_EXTRAS),transformers,cluster]"
	touch $@ .venv/.installed .venv/.installed-dev
