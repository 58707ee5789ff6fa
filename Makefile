PYTHON ?= python3
BIN := .venv/bin
# What pip is asked for. Without a GPU, TORCH="torch --index-url https://download.pytorch.org/whl/cpu" saves gigabytes.
TORCH ?= torch
# Quarto and actionlint are taken from PATH. Without Quarto there, micromamba installs both into TOOLS.
TOOLS ?= .venv/tools
ifeq ($(shell command -v quarto),)
INSTALL_TOOLS := $(TOOLS)/bin/quarto
WITH_TOOLS := micromamba run -p $(abspath $(TOOLS))
endif

.PHONY: help demo test test-book export outputs readme docs pdf slides test-site test-install test-review test-encoder test-label-studio test-workflow reproduce peers bench tricks encoder-trial model

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

demo: .venv/demo ## Install into .venv and segment a made-up report
	$(BIN)/section-markov segment section_markov/data/example_report.txt

test: .venv/dev ## Lint, check types, and run the quick tests
	$(BIN)/ruff check -q
	$(BIN)/ruff format -q --check
	$(BIN)/mypy
	$(BIN)/mypy tools
	$(BIN)/pytest -n auto --dist worksteal -m "not slow and not corpora and not encoder"

test-book: .venv/dev ## Run every notebook, the experiments at toy size, and the tests on the corpora
	$(BIN)/pytest -n auto --dist worksteal -m "(slow or corpora) and not encoder"

export: .venv/dev ## Format the notebooks and write the package from them
	$(BIN)/ruff format -q
	$(BIN)/nbdev-export

outputs: export ## Run the notebooks (all, or ONLY="nbs/1_method/06_lengths.ipynb") and store their outputs
	$(BIN)/python tools/notebooks.py $(ONLY)

readme: .venv/dev ## Run nbs/index.ipynb and write README.md from it
	$(BIN)/python tools/notebooks.py nbs/index.ipynb
	$(BIN)/python tools/readme.py

docs: .venv/dev $(INSTALL_TOOLS) ## Build the site, with the PDF and the slides, into _docs/ (all, or ONLY="decoder try_it"; needs npm, and Quarto or micromamba)
	$(WITH_TOOLS) $(BIN)/python tools/website.py $(ONLY)

pdf: .venv/dev $(INSTALL_TOOLS) ## Set the book as _docs/section-markov.pdf; with SITE_URL=address it links to the site
	$(WITH_TOOLS) $(BIN)/python tools/website.py book

slides: .venv/dev $(INSTALL_TOOLS) ## Make the two lectures' slides, as _docs/lecture_1.html and lecture_2.html
	$(WITH_TOOLS) $(BIN)/python tools/website.py slides

test-site: docs ## Check the PDF, and every page and slide in Chromium; SCREENSHOTS=folder keeps a picture of each
	SCREENSHOTS="$(SCREENSHOTS)" $(BIN)/pytest -n auto --dist worksteal tests/slow/test_site*.py

test-install: .venv/dev ## Install the last commit into new environments, in each way that a user might
	$(BIN)/pytest -n auto --dist worksteal tests/slow/test_install.py

test-review: .venv/dev ## Install the package apart, and take notes through `review` in Chromium
	$(BIN)/pytest tests/slow/test_review_page.py

test-encoder: .venv/encoder ## Install PyTorch, download a small encoder, and test that method and its chapter
	$(BIN)/pytest -m encoder tests/slow/test_encoder.py tests/test_notebooks.py

test-label-studio: .venv/dev ## Install Label Studio apart, and take documents through it and back
	$(PYTHON) -m venv .venv/label-studio
	.venv/label-studio/bin/pip install -q --disable-pip-version-check label-studio
	LABEL_STUDIO=$(abspath .venv/label-studio/bin/label-studio) $(BIN)/pytest tests/slow/test_label_studio.py

test-workflow: $(INSTALL_TOOLS) ## Check the GitHub workflow with actionlint
	$(WITH_TOOLS) actionlint

reproduce: .venv/dev ## Run the experiments (all, or ONLY=--stale) and store their results
	$(BIN)/python -m section_markov.experiments.reproduce $(ONLY)

peers: .venv/dev ## Tune and score CRFsuite on every corpus
	$(BIN)/python -m section_markov.experiments.peers

bench: .venv/dev ## Time the package and its peers
	$(BIN)/python -m section_markov.experiments.benchmark
	$(BIN)/python -m section_markov.experiments.review_speed

tricks: .venv/dev ## Time the kernels with and without each trick
	$(BIN)/python -m section_markov.experiments.tricks

encoder-trial: .venv/encoder ## Train and score the encoder on every corpus (all, or ONLY=nicta:180); takes hours
	$(BIN)/python -m section_markov.experiments.encoder_trial $(ONLY)

model: .venv/dev ## Train the bundled model
	$(BIN)/python -m section_markov.experiments.bundled

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/demo: settings.ini | $(BIN)/python
	$(BIN)/pip install -q --disable-pip-version-check -e .
	@touch $@

.venv/dev: settings.ini | $(BIN)/python
	$(BIN)/pip install -q --disable-pip-version-check --no-compile -e '.[dev,plots,guides]'
	@# medspaCy works with today's spaCy, but its metadata would bring back an old one, and an old numpy.
	$(BIN)/pip install -q --disable-pip-version-check --no-deps medspacy==1.3.1 PyRuSH==1.0.13
	@touch $@ .venv/demo

.venv/encoder: .venv/dev
	$(BIN)/pip install -q --disable-pip-version-check --no-compile $(TORCH)
	$(BIN)/pip install -q --disable-pip-version-check --no-compile -e '.[encoder]'
	@touch $@

$(TOOLS)/bin/quarto: | $(BIN)/python
	@command -v micromamba >/dev/null || { echo "Install Quarto (quarto.org) or micromamba first."; exit 1; }
	micromamba create -q -y -p $(abspath $(TOOLS)) -c conda-forge quarto=1.9 actionlint
