// The form, and the upload that it shows: { file, input }. `input` is the server's summary of the
// file with no columns chosen, and is missing until a first job has read it.

import { byId, element } from "./dom.js";

const form = byId("options");
const columnBoxes = () => [...byId("column-list").querySelectorAll("input")];
const names = (boxes) => boxes.map((box) => box.value);

export let upload = null;

export function showUpload(shown) {
  const { file, input } = (upload = shown);
  byId("file-name").textContent = file.name;
  byId("file-note").textContent = "Drop or choose another file";
  byId("column-list").replaceChildren(...(input ? columnChoices(input) : []));
  byId("column-picker").hidden = !input || file.name.endsWith(".npy"); // a matrix is used whole
  byId("typed-columns").hidden = byId("typed-columns").disabled = Boolean(input);
}

function columnChoices(input) {
  const used = input.columns.map((name) => choice(name));
  return [...used, ...input.ignored_columns.map(({ name, reason }) => choice(name, reason))];
}

// A column that the server left out comes with its reason.
function choice(name, reason) {
  const box = element("input", { type: "checkbox", value: name, defaultChecked: !reason });
  const isText = reason === "text";
  if (isText) box.dataset.categorical = "";
  const text = element("span", {}, element("bdi", {}, name));
  if (reason) text.append(" ", element("span", { className: "note" }, isText ? "text, as categories" : reason));
  return element("label", { className: "choice", title: name }, box, text);
}

export function readOptions() {
  const options = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  const boxes = columnBoxes();
  if (boxes.every((box) => box.checked === box.defaultChecked)) return options;
  const chosen = boxes.filter((box) => box.checked);
  if (chosen.length === 0) throw new Error("Choose at least one column.");
  const categorical = chosen.filter((box) => "categorical" in box.dataset);
  return { ...options, columns: names(chosen), ...(categorical.length ? { categorical: names(categorical) } : {}) };
}

export function showOptions(options) {
  form.reset();
  for (const field of form.querySelectorAll("[name]:enabled")) {
    if (field.type === "checkbox") field.checked = options[field.name] === field.value;
    else field.value = options[field.name] ?? "";
  }
  if (Array.isArray(options.columns)) {
    for (const box of columnBoxes()) box.checked = options.columns.includes(box.value);
  }
}

// Unticks every column, or if none is ticked, ticks those that the server would choose.
export function toggleColumns() {
  const anyTicked = columnBoxes().some((box) => box.checked);
  for (const box of columnBoxes()) box.checked = !anyTicked && box.defaultChecked;
}

// Opens "More options" if the server's message names one of them.
export function revealOptions(message) {
  const fields = [...byId("more").querySelectorAll("[name]:enabled")];
  if (fields.some(({ name }) => message.includes(`\`${name}\``))) byId("more").open = true;
}
