# Both hooks use the `pintail` on the PATH. docs/editors.md shows how to turn them on.
- id: pintail-fmt
  name: pintail fmt
  description: Formats TPT job scripts.
  entry: pintail fmt
  language: system
  files: (?i)\.tpt$
- id: pintail-lint
  name: pintail lint
  description: Finds the mistakes in TPT job scripts.
  entry: pintail lint
  language: system
  files: (?i)\.tpt$
  require_serial: true
