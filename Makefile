PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-reranker lint lock real-model

# Options go in ARGS: make run ARGS="--port 8080"
run: .venv/requirements.done
	exec $(BIN)/qrelgate serve $(ARGS)

test: .venv/requirements-dev.done
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# Tests a real reranker, which it downloads. PyTorch comes first, so that the extra takes this version.
test-reranker: .venv/requirements-dev.done
	$(BIN)/python -m pip install --quiet --disable-pip-version-check torch==2.13.0
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt \
		torch==2.13.0 sentence-transformers==6.3.0
	$(BIN)/pytest tests/reranker $(ARGS)

lint: export QRELGATE_HOME := $(CURDIR)/build/lint
lint: .venv/requirements-dev.done
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run
	QRELGATE_URL=https://qrels.example.com $(BIN)/python manage.py check --deploy --fail-level WARNING

# Pins pyproject.toml's dependencies for every system and Python from 3.11. ARGS=--upgrade moves the pins.
lock: COMPILE = $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make lock" $(ARGS)
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(COMPILE) --output-file requirements.txt
	$(COMPILE) --extra dev --constraint requirements.txt --output-file requirements-dev.txt

# Calibrates a small real model on llama.cpp's llama-server, which must be on PATH.
real-model: .venv/requirements-dev.done
	$(BIN)/python -m pip install --quiet gguf huggingface-hub ml-dtypes safetensors
	$(BIN)/python -m benchmarks.real_model $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("qrelgate needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.PRECIOUS: .venv/%.done
.venv/%.done: %.txt pyproject.toml | $(BIN)/python
	@echo "Installing what qrelgate needs into .venv. This takes a minute, once."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement $< --editable .
	@touch $@
