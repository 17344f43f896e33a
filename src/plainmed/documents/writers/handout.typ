// The elements arrive as JSON, so nothing in the user's text is read as markup.
#let data = json(bytes(sys.inputs.data))
#let navy = rgb("#14405c")
#set document(title: data.title)
#set page(paper: "us-letter", flipped: data.wide, margin: if data.wide { 2cm } else { (x: 2.5cm, y: 2.3cm) },
  footer: context text(14pt)[Page #counter(page).display() of #counter(page).final().first()])
#set text(font: "Roboto", size: 16pt, lang: "en", hyphenate: false, ligatures: false, top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.5em, spacing: 1.1em)
#set list(spacing: 0.8em, body-indent: 0.6em)
#set enum(spacing: 0.8em, body-indent: 0.6em)
#show heading: set text(18pt)
#show heading: set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 1): set text(26pt)
#show heading.where(level: 2): set text(21pt, fill: navy)
#show heading.where(level: 2): it => block(width: 100%, sticky: true, stroke: (bottom: 2pt + navy), inset: (bottom: 5pt), it)

#let items(nodes) = {
  let body(node, marker) = [#marker#node.item.text#if node.children.len() > 0 { items(node.children) }]
  let number(node) = node.item.marker.trim(regex("[().]"))
  if nodes.all(node => number(node).match(regex("^[0-9]+$")) != none) {
    enum(..nodes.map(node => enum.item(int(number(node)), body(node, ""))))
  } else {
    list(..nodes.map(node => body(node, if node.item.marker == "" { "" } else { node.item.marker + " " })))
  }
}

#for part in data.parts {
  if type(part) == array {
    items(part)
  } else if part.kind == "heading" {
    heading(level: part.level, part.text)
  } else if part.kind == "note" {
    block(stroke: (left: 4pt + navy), inset: (left: 10pt, y: 2pt), par(strong(part.text)))
  } else if part.kind == "table" {
    let count = part.rows.first().len()
    set table.cell(breakable: part.rows.flatten().any(cell => cell.len() > 300))
    table(columns: if data.wide and count == 3 { (5fr, 5fr, 3fr) } else { count }, inset: 7pt, stroke: 1pt + luma(68),
      fill: (_, y) => if y == 0 { rgb("#e8eff4") },
      table.header(..part.rows.first().map(strong)), ..part.rows.slice(1).flatten())
  } else {
    block(sticky: part.text.ends-with(":"), par(part.text))
  }
}
