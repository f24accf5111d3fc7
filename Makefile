PYTHON ?= python3
BIN := .venv/bin
EMPTY := .venv/.empty
CORE := .venv/.core
READY := .venv/.ready
# The tests start many processes, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check test lint docs pins

demo: $(CORE)
	$(BIN)/sweepmark demo

check: lint
	$(BIN)/pytest tests/unit -n 2 --dist loadgroup --no-loadscope-reorder $(PYTEST_FLAGS)

test: $(READY)
	$(BIN)/python -m tests.support.real_packages
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder $(PYTEST_FLAGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the generated reference pages.
docs: $(READY)
	$(BIN)/python docs/generate.py

# Rewrites requirements.txt from pyproject.toml. Needs uv.
pins:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.txt

# The pip that comes with Python 3.11 takes three times as long to install the rest.
$(EMPTY): requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt pip
	touch $@

$(CORE): pyproject.toml $(EMPTY)
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

# With every extra and the tools.
$(READY): pyproject.toml $(EMPTY)
	$(BIN)/pip install --quiet --no-deps --no-compile -r requirements.txt --editable .
	touch $(CORE) $@
