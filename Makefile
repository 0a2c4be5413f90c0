PYTHON ?= python3
BIN = $(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint benchmark

demo: .venv-demo/ready
	.venv-demo/$(BIN)/abml demo

test: .venv/ready
	.venv/$(BIN)/pytest -q -n 2

lint: .venv/ready
	.venv/$(BIN)/ruff check .
	.venv/$(BIN)/ruff format --check .
	.venv/$(BIN)/mypy
	.venv/$(BIN)/lint-imports

benchmark: .venv-peers/ready
	.venv-peers/$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

.venv/ready: EXTRA = [test]
.venv-peers/ready: EXTRA = [peers,test]
# FasterRisk pins versions that abml cannot use, and runs without them.
.venv-peers/ready: WITHOUT_PINS = fasterrisk==0.1.10
.venv/ready .venv-demo/ready .venv-peers/ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/$(BIN)/python -m pip install --quiet --editable ".$(EXTRA)"
	$(if $(WITHOUT_PINS),$(@D)/$(BIN)/python -m pip install --quiet --no-deps $(WITHOUT_PINS))
	touch $@
