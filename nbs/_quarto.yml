project:
  type: website
  render: ["/*.ipynb"]
  resources: [katex/, notebooks/, notebooks.zip]

website:
  title: section-markov
  favicon: images/icon.svg
  page-navigation: true
  search:
    location: sidebar
    type: overlay
  sidebar:
    style: docked
    collapse-level: 1
    # A chapter's number puts it in its part. The front page's map of the book reads this list too.
    contents:
      - text: Start here
        href: index.ipynb
      - section: The method
        contents: "/[01]?_*.ipynb"
      - section: The evidence
        contents: "/2?_*.ipynb"
      - section: Beyond the paper
        contents: "/[34]?_*.ipynb"
      - section: Guides and reference
        contents: "/5?_*.ipynb"
      - section: Appendices
        contents: "/[6-9]?_*.ipynb"

format:
  html:
    theme: [default, style.scss]
    lang: en-GB
    toc: true
    toc-depth: 2
    highlight-style: a11y
    code-summary: How this is made
    grid:
      sidebar-width: 290px
      body-width: 920px
      margin-width: 200px
    html-math-method:
      method: katex
      url: katex/
