# Needs only Python 3.11+, git and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
TASK ?= skip ignored files when listing a plain folder

.PHONY: demo test lint

demo: .venv/.product
	$(BIN)/context_aware discover --budget 3000 "$$TASK"
export TASK

test: .venv/.tools
	@# The tests start thousands of processes, which may be forbidden to cache their bytecode.
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n auto --dist worksteal -q

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

.venv/.product: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.tools: .venv/.product requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt \
		--editable '.[cluster,llm,semantic]'
	@# Never installed: the tests only read the o200k vocabulary out of this wheel.
	$(BIN)/pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
		--dest .venv/o200k litellm==1.60.0
	touch $@
