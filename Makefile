PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
TS := clients/typescript
ENV = dev
export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/.tools/bin

.PHONY: deploy synth diff destroy serve test lint bench lock browser openapi

serve: .venv/.runtime
	@$(BIN)/reverie serve $(ARGS)

test: browser lint
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev $(TS)/node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix $(TS) run --silent lint
	cd layers/core/reverie/console && export PATH="$(CURDIR)/$(TS)/node_modules/.bin:$$PATH" && biome check && tsc

browser: .venv/.dev
	@$(BIN)/python -m tests.support.browser

openapi: .venv/.runtime
	$(BIN)/python -m reverie.api.openapi docs/openapi.json

deploy synth diff destroy: .venv/.deploy
	@$(BIN)/python -m infra.deploy $@ -c env=$(ENV) $(ARGS)

bench: .venv/.dev
	$(BIN)/python -m bench $(ARGS)

lock: $(UV)
	$(UV) pip compile -q pyproject.toml --all-extras --group dev --group infra --universal \
		--python-version 3.11 --no-header --no-annotate -o requirements.lock

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Reverie needs Python 3.11 or later")'
	$(PYTHON) -m venv .tools
	.tools/bin/pip install -q uv

$(BIN)/python: | $(UV)
	$(UV) venv -q --python .tools/bin/python .venv

.venv/.runtime: pyproject.toml requirements.lock | $(BIN)/python
	$(UV) pip install -q --python $(BIN)/python --compile-bytecode -c requirements.lock -e .
	@touch $@

.venv/.deploy: pyproject.toml requirements.lock | $(BIN)/python
	$(UV) pip install -q --python $(BIN)/python -c requirements.lock -e '.[aws]' --group infra
	@touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(UV) pip install -q --python $(BIN)/python -r requirements.lock -e .
	@touch $@

$(TS)/node_modules/.package-lock.json: $(TS)/package-lock.json
	@command -v npm >/dev/null || { echo "The TypeScript client needs Node.js 20.19 or later, with npm." >&2; exit 1; }
	npm --prefix $(TS) ci --no-audit --no-fund --loglevel=error
