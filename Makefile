PYTHON ?= python3
BIN := .venv/bin
PIP ?= pip

.PHONY: lab teach test lint banks manual bench

lab: .venv/.ready  ## open the course in JupyterLab
	$(BIN)/regteach lab $(DIR) $(ARGS)

teach: .venv/.ready  ## open formgrader on this course
	$(BIN)/regteach teach $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxschedchunk 1 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

banks: .venv/.dev  ## every answer bank, on 200 seeds
	REGTEACH_SEEDS=200 $(BIN)/pytest -q -n auto tests/banks

manual: .venv/.dev  ## the static site, in site/
	$(BIN)/python docs/build.py

bench: .venv/.dev  ## rewrite the tables in docs/speed.md
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.ready: pyproject.toml | $(BIN)/python
	$(BIN)/python -m $(PIP) install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m $(PIP) install --quiet --editable ".[dev]"
	touch $@ .venv/.ready
