export const byId = (id) => document.getElementById(id);

// Children are appended as nodes or as text, never as markup.
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const listItems = (texts) => texts.map((text) => make("li", {}, text));

// Wraps a handler so that its failure is shown to the reader.
export const reporting = (handler) => async (event) => {
  byId("error").textContent = "";
  try {
    await handler(event);
  } catch (error) {
    if (error.name === "AbortError") return;
    byId("status").textContent = "";
    byId("error").textContent = error.message;
    byId("error").scrollIntoView({ block: "nearest" });
  }
};
