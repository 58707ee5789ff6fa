# Quarto's settings for the slides. Each deck is one file, which works with no network.
project:
  render: ["*.qmd"]

format:
  revealjs:
    theme: [default, slides.scss]
    lang: en-GB
    width: 1280
    height: 720
    margin: 0.08
    slide-number: c/t
    highlight-style: a11y
    code-line-numbers: false
    header-includes: '<link rel="icon" href="data:,">'
    embed-resources: true
    self-contained-math: true
    html-math-method:
      method: katex
      url: katex/
