// The design of the PDF, as a template for Pandoc. Its fonts all come with Typst.
#let (blue, grey, tint, rule) = (rgb("#0b639c"), rgb("#59636e"), rgb("#f4f6f8"), rgb("#c5ccd3"))
#let (this-chapter, equations, figures) = (state("chapter"), counter("equations"), counter("figures"))

#let chapter(number) = {
  pagebreak(weak: true)
  this-chapter.update(number)
  equations.update(0)
  figures.update(0)
}
#let next(count) = {
  count.step()
  context [#this-chapter.get().#count.display()]
}
#let solved(title) = block(above: 1.6em, sticky: true, strong(title))
#let with-next(body) = block(breakable: false, sticky: true, body)
#let subtitle(body) = block(below: 1.6em, text(13pt, grey, emph(body)))

// An equation that is too wide for its line is set smaller.
#let numbered(tag, equation) = block(width: 100%, breakable: false, grid(
  columns: (1fr, 3.4em),
  align: (center + horizon, right + horizon),
  layout(room => text(1em * calc.min(1, room.width / measure(equation).width), equation)),
  if tag == auto [(#next(equations))] else [*(#tag)*],
))

#let picture(file, caption) = block(breakable: false, width: 100%, above: 1.4em, below: 1.4em, {
  align(center, layout(room => {
    let size = measure(image(file))
    image(file, width: size.width * calc.min(0.88, room.width / size.width, 17cm / size.height))
  }))
  text(9.5pt)[*Figure #next(figures).* #caption]
})

// A line of 110 characters fits. Longer output is set smaller, down to a limit, and then wraps.
#let listing(kind, code) = block(
  width: 100%,
  inset: (x: 5pt, y: 6pt),
  breakable: code.split("\n").len() > 16,
  fill: if kind != "printed" { tint },
  stroke: (left: (exported: 2pt + blue, printed: 2pt + rule, example: none).at(kind)),
  {
    let longest = calc.max(110, ..code.split("\n").map(line => line.clusters().len()))
    show raw: set text(7.1pt * calc.max(0.85, 110 / longest))
    raw(code, block: true, lang: if kind != "printed" { "python" })
  },
)
#let tinted(colour, body) = block(width: 100%, fill: rgb(colour), inset: 5pt, spacing: 0.9em, outset: (y: 3.5pt), text(9.5pt, body))

// On paper a link is no use without its page.
#let see(target, body) = link(target, {
  body
  context {
    let page = locate(target).page()
    if page != here().page() { text(0.8em, grey)[~(p.~#page)] }
  }
})
#let on-site(address, body) = if address == none [#body°] else { link(address)[#body°] }
#let horizontalrule = line(length: 100%, stroke: rule)

#set document(title: [$title$])
#set page(paper: "a4", margin: (x: 19mm, y: 24mm))
#set text(font: "Libertinus Serif", size: 11pt, lang: "en", region: "gb")
#set par(justify: true)
#show terms.item: it => block(breakable: false, {
  block(below: 0.6em, strong(it.term))
  pad(left: 1.2em, it.description)
})
#show link: set text(blue)
#show raw.where(block: true): set par(justify: false, leading: 0.55em)
#show quote.where(block: true): set pad(x: 2em)

#set table(stroke: none, inset: (x: 5pt, y: 3.5pt), fill: (_, row) => if calc.odd(row) { tint })
#set table.hline(stroke: 0.6pt + grey)
#show table: set text(9.5pt)
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong
// Only a long table may run over the end of a page.
#show figure.where(kind: table): it => layout(room => {
  block(breakable: measure(it.body, width: room.width).height > 7cm, width: 100%, it.body)
})

#show heading: set par(justify: false)
#show heading.where(level: 1): it => page(header: none, align(center + horizon, text(28pt, it.body)))
#show heading.where(level: 2): set text(21pt)
#show heading.where(level: 3): set text(13pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show outline.entry.where(level: 1): it => block(above: 1.3em, sticky: true, strong(it))

#page(align(center + horizon)[
  #text(36pt)[*$title$*]

  #block(width: 70%, par(justify: false, text(16pt, emph[$subtitle$])))

  #v(2cm)
  Version $version$
])

#set page(numbering: "1", header: context {
  let titles = query(heading.where(level: 1).or(heading.where(level: 2)))
  let begun = titles.filter(title => title.location().page() <= here().page())
  if begun != () and begun.last().location().page() < here().page() {
    align(right, text(9pt, grey, begun.last().body))
  }
})

#text(21pt)[*About this edition*]

This book is made from Jupyter notebooks, which are also the source of the Python package `section_markov`. Code with a
blue edge is part of that package. Imports, supporting code and the code that draws the figures are left out here: the
notebooks and the book's site have them. A link marked ° leads to a page that is only on the site$if(site)$, at
#link("$site$")$endif$.

Equations (1) to (5) have the numbers that they have in the paper which the book follows, and a sign such as §7 names a
section of that paper. Other equations are numbered by chapter. The exercise at the end of a chapter is solved at the back.
The solutions of the problem sets and of the assignments are only on the site.

The book and its code are under the MIT licence.

#v(1em)
#text(21pt)[*Contents*]
#outline(title: none, depth: 2, indent: 1em)

$body$
