- id: quod
  name: Check formulas with Quod
  description: Finds the wrong steps in the equations of notes, papers and notebooks.
  entry: quod check --force-exclude
  language: python
  files: '(?i)\.(md|markdown|mdown|mkd|mdx|myst|qmd|rmd|jmd|ipynb|tex|latex|ltx|rnw|txt|text)$'
  require_serial: true # quod uses every core itself, and must see a paper together with its chapters
