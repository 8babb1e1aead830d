site_name: cardcoop
site_description: Cooperative card games as reinforcement-learning environments
site_dir: build/site
use_directory_urls: false
strict: true

# The hook gives each page the path that it has in the repository, which is how `nav` names it.
hooks:
  - mkdocs_hooks.py
watch:
  - README.md
  - CONTRIBUTING.md

nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorials/import-a-game.md
      - docs/tutorials/train-a-team.md
      - docs/tutorials/test-a-variant.md
  - Guides:
      - docs/glossary.md
      - docs/api.md
      - docs/libraries.md
      - docs/agents.md
      - docs/planning.md
      - docs/language-models.md
      - docs/training.md
      - docs/expert.md
      - docs/paper.md
      - docs/datasets.md
      - docs/benchmark.md
      - docs/playing.md
      - docs/table.md
      - docs/adding-a-game.md
  - Results:
      - docs/findings.md
      - docs/suite.md
      - docs/partners.md
      - docs/speed.md
  - Games:
      - docs/games/splitting_stacks.md
      - docs/games/rummy_4x4.md
      - docs/games/magic_rabbit.md
      - docs/games/portraits.md
      - docs/games/controlled_infection.md
      - docs/games/concensus.md
      - docs/games/eleusis.md
      - docs/games/shamus.md
      - docs/games/quiet_year.md
      - docs/games/card_combat.md
  - API reference:
      - docs/reference/README.md
      - docs/reference/env.md
      - docs/reference/replay.md
      - docs/reference/adapters.md
      - docs/reference/agents.md
      - docs/reference/experiments.md
      - docs/reference/statistics.md
      - docs/reference/authoring.md
      - docs/reference/testing.md
      - docs/reference/engine.md
  - Project:
      - CONTRIBUTING.md
      - CHANGELOG.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the theme would fetch its fonts from another host
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - search.highlight
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal

extra_css:
  - docs/site.css

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      # Anchors are spelt as a repository host spells them.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, experiments]
          options:
            docstring_style: google
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
