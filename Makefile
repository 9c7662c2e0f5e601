# Each target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin

# Passed in the environment and never expanded, so that any folder name arrives whole. vizir expands ~.
override PHOTOS := $(value PHOTOS)
export PHOTOS

# NATS and MongoDB: from PATH, or else those that `make servers` fetched.
export PATH := $(PATH):/usr/sbin:$(CURDIR)/.servers/bin

.PHONY: demo mesh servers browser test lint bench soak protos
.NOTPARALLEL:

demo: .venv/installed-core
	$(BIN)/vizir demo $(if $(PHOTOS),--photos "$$PHOTOS") $(DEMO)

mesh: .venv/installed-core servers
	$(BIN)/python -m vizir_services.local .mesh $(MESH)

servers:
	@.ci/get-servers

browser:
	@.ci/get-chromium

test: .venv/installed-test servers browser
	$(BIN)/pytest -n logical

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python protos/generate.py --check

protos: .venv/installed-dev
	$(BIN)/python protos/generate.py

# PySceneDetect asks for another build of OpenCV, so it comes without its dependencies.
bench: .venv/installed-bench servers browser
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps scenedetect tqdm
	$(BIN)/python -m benchmarks $(BENCH)

soak: .venv/installed-test servers
	$(BIN)/python -m tests.soak $(SOAK)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter-out core,$*),[$*])"
	@touch $@
