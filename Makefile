# Everything is installed into .venv. Give PYTHON=python3.12 to choose the interpreter.
PYTHON ?= python3
BIN := .venv/bin
# A file's tests stay on one core, because they share servers and browsers. ARGS="-n 0" runs all in one process.
# Left to reorder, xdist would start the few long tests last, and leave the other cores idle at the end.
PYTEST := $(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: install demo test quick lint generate release-check engine

install: .venv/installed-base engine

demo: install
	$(BIN)/arena --version
	$(BIN)/arena demo

test: .venv/installed-test engine
	$(PYTEST) $(ARGS)

QUICK := tests/engine tests/proto $(patsubst %,tests/bots/test_%.py,house_bots kit stdio) \
	$(patsubst %,tests/tournaments/test_%.py,clock comparison input_files packages ratings results_csv schedule \
	sequential store tournament_files)

quick: .venv/installed-test engine
	$(PYTEST) $(QUICK) $(ARGS)

lint: .venv/installed-dev engine
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	buf lint proto
	for image in tests/release/kept/*/protocol.binpb.gz; do buf breaking proto --against $$image || exit 1; done
	$(BIN)/python proto/generate.py --check

generate: .venv/installed-dev
	$(BIN)/python proto/generate.py

release-check: lint .venv/installed-release
	ARENA_FULL=1 CI=true $(PYTEST) --timeout 3600 $(ARGS)
	$(BIN)/arena bench --scale --check

# Compiles the engine again if its sources have changed, and is instant if not. The rest gets its bytecode here, because
# a sandboxed bot cannot write any, and would compile the kit at every start.
engine: | .venv/installed-base
	@$(BIN)/python hatch_build.py >/dev/null
	@$(BIN)/python -m compileall -q arena tournaments bots/arena_bots proto engine

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Card Arena needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml | $(BIN)/python
	@echo "Installing into .venv and compiling the engine, which takes a minute or two."
	@$(BIN)/python install.py
	@touch $@

.venv/installed-%: .venv/installed-base
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-build-isolation --editable '.[$*]'
	@touch $@
