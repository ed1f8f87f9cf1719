#set document(title: sys.inputs.title)
#set page(paper: sys.inputs.paper, margin: 22mm, footer: context align(center, text(size: 10pt, {
  let above = query(heading.where(level: 2).before(here()))
  if above.len() > 0 [#above.last().body, page ] else [Page ]
  counter(page).display()
})))
#set text(font: "New Computer Modern", size: 11pt)
#set par(spacing: 0.9em)
#set smartquote(enabled: false)
#set enum(indent: 0.6em, spacing: 1.1em)
#show heading.where(level: 1): it => align(center, text(size: 15pt, it))
#show heading.where(level: 2): it => align(center, text(size: 12pt, weight: "regular", it))
#show heading.where(level: 3): set block(above: 1.6em, below: 0.8em)
#show math.equation.where(block: true): it => block(width: 100%, align(center, it))
#show math.equation.where(block: true): set block(breakable: true)
#show math.equation.where(block: false): box
// This is how pandoc writes a boxed formula.
#show box.where(inset: 3pt): it => box(stroke: 0.5pt, inset: 6pt, {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  math.equation(math.display(it.body.body))
})

$body$
