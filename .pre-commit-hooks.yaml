- id: quod
  name: Check formulas with Quod
  description: Finds the wrong steps in the equations of notes, papers and notebooks.
  entry: quod check
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|ipynb|tex)$'
  require_serial: true # quod uses every core itself, and must see a paper together with its chapters
