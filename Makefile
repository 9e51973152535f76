ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
READY := .venv/.ready

.PHONY: film test lint bench gallery setup

# Options go in ARGS, as in: make film ARGS="output/seed3 --seed 3"
film: $(READY)
	$(BIN)/grokfilm make $(ARGS)

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ARGS)
	$(BIN)/python benchmarks/steps.py

gallery: $(READY)
	$(BIN)/python scripts/gallery.py

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) scripts/bootstrap.py
	@$(PYTHON) -c "open('$@', 'w').close()"
