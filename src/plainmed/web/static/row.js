// One sentence, labelled line or table row: the original beside its rewrite, and its editor.
import { ask } from "./api.js";
import { listItems, make, reporting } from "./dom.js";

// Spans count code points, as Python does.
function marked(text, facts, start = 0, end = Infinity) {
  const letters = Array.from(text), nodes = [];
  let done = start;
  for (const [from, to] of facts) {
    const [first, last] = [Math.max(from, done), Math.min(to, end)];
    if (first >= last) continue;
    nodes.push(letters.slice(done, first).join(""), make("mark", {}, letters.slice(first, last).join("")));
    done = last;
  }
  return [...nodes, letters.slice(done, end).join("")];
}

export class Row {
  constructor(onEdit) {
    this.parts = [];
    this.onEdit = onEdit;
    this.element = make("li", { class: "row", tabindex: "-1" });
    this.meaning = make("p", { class: "meaning whole", "aria-live": "polite" });
    this.isEditing = false;
  }

  takes(segment) {
    const last = this.parts.at(-1).segment;
    return last.role === "label" || (last.role === "cell" && segment.line === last.line);
  }

  add(part) {
    this.parts.push({ ...part, advice: [] });
    this.draw();
  }

  get flags() {
    const flags = this.parts.flatMap(({ segment, advice }) => {
      const notes = segment.findings.map((finding) => finding.message);
      if (advice.length) return [...notes, "Your edit is kept, against the check's advice.", ...advice];
      if (segment.rejected.length) notes.push("No rewrite passed the fact check, so this keeps close to the original words.");
      return notes;
    });
    return [...new Set(flags)];
  }

  withTerms(text, facts, terms) {
    const nodes = [];
    let done = 0;
    for (const { span: [start, end], ...term } of terms) {
      if (start < done) continue;
      const means = term.use === "ambiguous" ? "can mean any of these" : "means";
      const show = () => (this.meaning.textContent = `“${term.text}” ${means}: ${term.meaning}.`);
      const word = make("span", { class: "term", role: "button", tabindex: "0", onfocus: show, onclick: show }, ...marked(text, facts, start, end));
      nodes.push(...marked(text, facts, done, start), word);
      done = end;
    }
    return [...nodes, ...marked(text, facts, done)];
  }

  side(name, draw) {
    const joint = ({ segment }, index) => (index === this.parts.length - 1 ? "" : segment.role === "label" ? ": " : " · ");
    const nodes = this.parts.flatMap((part, index) => [...draw(part), joint(part, index)]);
    return make("p", { class: name.toLowerCase() }, make("span", { class: "side" }, `${name}: `), ...nodes);
  }

  draw() {
    const { segment: first } = this.parts[0];
    const keptTerms = ({ text, terms }) =>
      terms
        .map((term) => ({ ...term, at: text.indexOf(term.text) }))
        .filter((term) => term.at >= 0)
        .map((term) => ({ ...term, span: [term.at, term.at + term.text.length].map((at) => Array.from(text.slice(0, at)).length) }));
    this.button = make("button", { type: "button", "aria-label": `Edit: ${first.text.slice(0, 60)}`, onclick: () => this.edit() }, "Edit");
    const isEdited = this.parts.some(({ segment }) => segment.status === "edited");
    this.element.classList.toggle("heading", ["heading", "lead-in"].includes(first.role));
    this.element.replaceChildren(
      this.side("Original", ({ segment, facts }) => this.withTerms(segment.source, facts.source, segment.terms)),
      this.side("Plain", ({ segment, facts }) => this.withTerms(segment.text, facts.text, keptTerms(segment))),
      this.button,
      this.meaning,
    );
    if (isEdited) this.element.append(make("p", { class: "whole" }, "Edited by you."));
    if (this.flags.length) this.element.append(make("ul", { class: "flags whole" }, ...listItems(this.flags)));
  }

  close() {
    this.isEditing = false;
    this.draw();
    this.button.focus();
  }

  edit() {
    if (this.isEditing) return;
    this.isEditing = true;
    const boxes = this.parts.map(({ segment }) => make("textarea", { rows: "3", spellcheck: "false" }, segment.text));
    const advice = make("ul", { class: "flags", role: "list", "aria-live": "polite" });
    const keep = make("button", { type: "button", hidden: "" }, "Keep my words anyway");
    const save = async () => {
      const texts = boxes.map((box) => box.value.trim().split(/\s+/).join(" "));
      const results = await Promise.all(
        this.parts.map(({ segment }, index) =>
          texts[index] === segment.text ? null : ask("check", { source: segment.source, rewrite: texts[index], context: segment.context.join(" ") }),
        ),
      );
      const messages = results.flatMap((result) => result?.findings ?? []).map((finding) => finding.message);
      if (!messages.length) return this.apply(texts, results);
      advice.replaceChildren(...listItems(messages));
      keep.hidden = false;
      keep.onclick = () => this.apply(texts, results);
    };
    const labels = boxes.map((box, index) => make("label", {}, this.parts.length > 1 ? `Your words for “${this.parts[index].segment.source}”` : "Your words", box));
    const buttons = [
      make("button", { type: "button", class: "main", onclick: reporting(save) }, "Check and save"),
      keep,
      make("button", { type: "button", onclick: () => this.close() }, "Cancel"),
    ];
    this.element.append(make("div", { class: "whole", oninput: () => (keep.hidden = true) }, ...labels, advice, make("div", { class: "bar" }, ...buttons)));
    boxes[0].focus();
  }

  apply(texts, results) {
    this.parts.forEach((part, index) => {
      if (!results[index]) return;
      const { findings } = results[index];
      Object.assign(part.segment, { text: texts[index], status: "edited", rejected: findings.map((finding) => finding.kind) });
      Object.assign(part, { advice: findings.map((finding) => finding.message), facts: { ...part.facts, text: [] } });
    });
    this.close();
    this.onEdit();
  }
}
