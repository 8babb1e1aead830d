PYTHON ?= python3
BIN := .venv/bin

# Each of these pins its own Gymnasium or PettingZoo, so each is tested in an environment of its own.
LIBRARIES := tianshou rllib agilerl
PACKAGES_tianshou := 'tianshou>=2.1'
PACKAGES_rllib := 'ray[rllib]>=2.61' torch
PACKAGES_agilerl := 'agilerl>=2.58' peft

.PHONY: benchmark test lint docs lowest libraries $(LIBRARIES:%=library-%) study load

benchmark: .venv/.installed
	$(BIN)/cardcoop benchmark $(ARGS)

# The summary names each skipped test with its reason, such as the want of a browser.
test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup -rfEs $(ARGS)

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	npm run --silent lint

# The manual as a site, in build/site. A broken link or anchor fails the build.
docs: .venv/.installed-dev
	$(BIN)/mkdocs build --strict

# A short benchmark, and Gymnasium's statistics, on the oldest releases of our dependencies that pyproject.toml allows.
lowest:
	$(PYTHON) -m venv --clear build/lowest
	build/lowest/bin/pip install --quiet uv
	build/lowest/bin/uv pip install --python build/lowest/bin/python --resolution lowest-direct --reinstall-package cardcoop .
	build/lowest/bin/cardcoop benchmark rummy_4x4 --games 300 --save-losses 1 --out build/lowest/run
	build/lowest/bin/cardcoop benchmark rummy_4x4 --games 20 --agent ppo --out build/lowest/policy
	build/lowest/bin/uv pip install --python build/lowest/bin/python pytest hypothesis
	build/lowest/bin/pytest tests/test_episode_statistics.py

libraries: $(LIBRARIES:%=library-%)

# A library that is missing would only skip its tests, so it is imported first. None of these starts a Ray cluster.
$(LIBRARIES:%=library-%): library-%: build/libraries/%/.installed
	build/libraries/$*/bin/python -c 'import $(subst rllib,ray,$*)'
	build/libraries/$*/bin/pytest -rfEs $(wildcard tests/test_$*.py) tests/test_episode_statistics.py \
		'tests/test_examples.py::test_the_others[$*]' $(ARGS)

study: .venv/.installed-dev
	$(BIN)/cardcoop study --out results/study --workers 2 $(ARGS)

# 100 tables at a person's pace, on a server of its own.
load: .venv/.installed-dev
	$(BIN)/python -m cardcoop_experiments.play.web.load $(ARGS)

# package.json pins each version, so there is no lock file.
node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed

build/libraries/%/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --constraint constraints.txt --editable . pytest hypothesis $(PACKAGES_$*)
	touch $@
