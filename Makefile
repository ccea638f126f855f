# Benchmarks read their data from SHARED, which is no part of the project.
SHARED ?= ../shared
BIN := .venv/bin
BENCHMARKS := $(addprefix bench-,quality crawl import events text serve scale papers spark)

.PHONY: setup setup-all demo test lint lock $(BENCHMARKS)

setup: .venv/.product

setup-all: .venv/.everything

.venv/.product: requirements.lock pyproject.toml
	@scripts/setup -e .
	@touch $@

.venv/.everything: .venv/.product
	@scripts/setup -e '.[spark,transformer]' --group test --group lint --group bench
	@touch $@

demo: setup
	@$(BIN)/venuerank demo

test: setup-all
	$(BIN)/pytest -n 2 --dist loadfile $(PYTEST_FLAGS)

lint: setup-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: setup
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group test --group lint --group bench pyproject.toml -o requirements.lock

$(BENCHMARKS): bench-%: setup-all
	@$(BIN)/python -m benchmarks.$* $(SHARED)
