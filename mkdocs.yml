# `make site` gathers the README and the pages in build/manual, and builds them with this.
site_name: bdra
docs_dir: build/manual
site_dir: build/site
exclude_docs: "*.py"
strict: true
validation: { omitted_files: warn, unrecognized_links: warn, anchors: warn }
theme:
  name: mkdocs
  highlightjs: false # It would be fetched from another host.
nav:
  - README.md
  - docs/tutorial.md
  - Guides:
      - docs/compare.md
      - docs/numbers.md
      - docs/dates-and-text.md
      - docs/fewer-columns.md
      - docs/rare-class.md
      - docs/time-ordered.md
      - docs/checks.md
      - docs/models.md
      - docs/review.md
      - docs/deploying.md
      - docs/validating.md
      - docs/python.md
      - docs/web.md
      - docs/study.md
      - docs/cluster.md
      - docs/large-data.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/python.md
      - docs/reference/files.md
      - docs/reference/sweep-file.md
      - docs/reference/model-file.md
      - docs/methods.md
      - docs/glossary.md
      - CHANGELOG.md
  - About:
      - docs/results.md
      - docs/performance.md
      - docs/alternatives.md
      - docs/architecture.md
      - CONTRIBUTING.md
