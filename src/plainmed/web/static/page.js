import { ask, events, post } from "./api.js";
import { byId, listItems, make, reporting } from "./dom.js";
import { Row } from "./row.js";
import { toggleSpeech } from "./speech.js";

const EXTENSIONS = { pdf: "pdf", docx: "docx", html: "html", text: "txt" };
let current = { text: "", rows: [], hasUnsavedEdits: false, stop: new AbortController() };

const say = (text) => (byId("status").textContent = text);
const segments = () => current.rows.flatMap((row) => row.parts.map((part) => part.segment));
const wouldLoseEdits = () => current.hasUnsavedEdits || current.rows.some((row) => row.isEditing);
const exported = (format, layout = byId("layout").value) => post("export", { text: current.text, segments: segments(), format, layout });

async function summarize() {
  const flagged = current.rows.filter((row) => row.flags.length);
  let next = 0;
  const show = make("button", { type: "button", onclick: () => flagged[next++ % flagged.length].element.focus() }, "Go to the next one");
  const count = `${flagged.length} ${flagged.length === 1 ? "line needs" : "lines need"} a look.`;
  byId("looks").replaceChildren(...(flagged.length ? [count, show] : ["Nothing was flagged."]));
  const plain = await (await exported("text", "handout")).text();
  const [before, after] = await Promise.all([current.text, plain].map(async (text) => Math.max(1, (await ask("grade", { text })).grade)));
  byId("grades").textContent = `Reading grade: ${before.toFixed(1)} before, ${after.toFixed(1)} after.`;
}

function addSegment(part) {
  if (!current.rows.at(-1)?.takes(part.segment)) {
    current.rows.push(new Row(reporting(() => ((current.hasUnsavedEdits = true), summarize()))));
    byId("rows").append(current.rows.at(-1).element);
  }
  current.rows.at(-1).add(part);
}

async function simplify(event) {
  event.preventDefault();
  const text = byId("source").value;
  if (!text.trim()) throw new Error("Please paste some text or choose a file first.");
  if (wouldLoseEdits() && !confirm("Starting again will lose your edits. Go on?")) return;
  current.stop.abort();
  current = { text, rows: [], hasUnsavedEdits: false, stop: new AbortController() };
  byId("rows").replaceChildren();
  byId("tools").hidden = byId("result").hidden = true;
  say("Working. Sentences appear below as they are ready.");
  let isWhole = false;
  for await (const found of events("simplify/stream", { text, personas: new FormData(byId("form")).getAll("persona") }, current.stop.signal)) {
    if (found.error) throw new Error(found.error);
    if (found.segment) addSegment(found);
    if ("total" in found) {
      byId("result").hidden = false;
      byId("result-title").focus();
      byId("status").scrollIntoView();
    }
    isWhole ||= "text" in found;
  }
  if (!isWhole) throw new Error("The work stopped early, so the end of your text is missing. Please try again.");
  await summarize();
  byId("tools").hidden = false;
  say("Done.");
}

async function readFile(file) {
  if (!file) return;
  say("Reading the file.");
  const { text, notices } = await ask(`read?extension=${encodeURIComponent(file.name.match(/\.\w+$/)?.[0] ?? "")}`, file);
  byId("source").value = text;
  byId("notices").replaceChildren(...listItems(notices));
  say("The file's text is in the box. Now choose “Make it plain”.");
}

async function checkOther() {
  byId("verdict").textContent = "Checking.";
  const { faithful, findings } = await ask("check", { source: byId("source").value, rewrite: byId("other").value }).finally(() => byId("verdict").replaceChildren());
  const title = faithful ? "No changed fact was found." : "Look at these before you rely on this rewrite:";
  byId("verdict").append(make("p", {}, title), make("ul", { class: "flags" }, ...listItems(findings.map((finding) => finding.message))));
}

async function download() {
  const format = byId("format").value;
  const href = URL.createObjectURL(await (await exported(format)).blob());
  make("a", { href, download: `plain-words.${EXTENSIONS[format]}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  current.hasUnsavedEdits = false;
}

async function print() {
  const srcdoc = await (await exported("html")).text();
  document.querySelector("iframe")?.remove();
  const attributes = { srcdoc, title: "Page to print", "aria-hidden": "true", tabindex: "-1", sandbox: "allow-same-origin allow-modals" };
  document.body.append(make("iframe", { ...attributes, onload: (event) => event.target.contentWindow.print() }));
}

const on = (id, type, handler) => byId(id).addEventListener(type, reporting(handler));
on("form", "submit", simplify);
on("choose", "click", () => byId("file").click());
on("file", "change", ({ target }) => readFile(target.files[0]).finally(() => (target.value = "")));
on("check-other", "click", checkOther);
on("download", "click", download);
on("print", "click", print);
on("speak", "click", ({ target }) => toggleSpeech(target, segments().map((segment) => segment.text)));
on("larger", "click", ({ target }) => target.setAttribute("aria-pressed", document.documentElement.classList.toggle("larger")));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("form").classList.toggle("dropping", type === "dragover");
    if (type === "drop") reporting(() => readFile(event.dataTransfer.files[0]))();
  });
}
addEventListener("beforeunload", (event) => wouldLoseEdits() && event.preventDefault());
