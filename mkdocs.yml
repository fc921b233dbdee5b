# The manual as a site: scripts/docs builds it into site/.
site_name: benchkit
theme:
  name: material
  font: false  # so that it needs no network
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
use_directory_urls: false  # so that it opens from the disk
hooks: [docs/_site/hooks.py]
exclude_docs: /_site/
not_in_nav: /project/
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - Home: index.md
  - Leaderboards: leaderboards.html
  - concepts.md
  - Tutorials:
      - tutorials/reproduce.md
      - tutorials/rank.md
      - tutorials/paper.md
      - tutorials/your-graph.md
  - Run benchmarks:
      - suites.md
      - report.md
      - robustness.md
      - claims.md
      - python.md
      - regressions.md
      - gpu.md
      - clusters.md
      - word-embeddings.md
  - Your method:
      - plugins.md
      - layers.md
      - external-code.md
  - Your graph:
      - your-graph.md
      - eval.md
      - models.md
      - text.md
      - large-graphs.md
  - Results:
      - leaderboard.md
      - blend.md
      - Do the papers' claims hold?: findings.md
      - Do their figures reproduce?: reproduction.md
      - baselines.md
      - performance.md
  - Reference:
      - reference/commands.md
      - reference/api.md
      - reference/methods.md
      - reference/tasks.md
      - reference/datasets.md
      - results.md
      - cache.md
      - compatibility.md
  - Project:
      - contributing.md
      - Changelog: changelog.md
      - architecture.md
