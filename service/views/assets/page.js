// Wires the page's controls. The address's fragment names the job on show.

import * as api from "./api.js";
import { attempt } from "./attempt.js";
import { byId } from "./dom.js";
import * as form from "./form.js";
import * as jobs from "./jobs.js";
import { clearReport } from "./panel.js";
import { markCurrent, showOlder } from "./recent.js";

const submitForm = () => attempt(() => jobs.submit({ upload: form.upload, options: form.readOptions() }));

// Options typed before the first file apply to it. A later file keeps only those that suit any table.
function chooseFile(file, preset) {
  const { scale, metric } = Object.fromEntries(new FormData(byId("options")));
  const kept = form.upload ? { scale, metric } : form.readOptions();
  form.showUpload({ file });
  form.showOptions(preset ?? kept);
  clearReport();
  if (location.hash) history.pushState(null, "", location.pathname);
  markCurrent();
  submitForm();
}

byId("file").onchange = ({ target }) => {
  if (target.files.length) chooseFile(target.files[0]);
  target.value = ""; // so that the same file can be chosen again once it is mended
};
byId("sample").onclick = () => attempt(async () => chooseFile(await api.sample(), { scale: "standard" }));
byId("toggle-columns").onclick = form.toggleColumns;
// Read another way, the file may have other columns.
byId("reading").onchange = () => form.upload && form.showUpload({ file: form.upload.file });
byId("options").onsubmit = (event) => {
  event.preventDefault();
  if (form.upload) submitForm();
  else byId("file").click();
};
byId("cancel").onclick = jobs.cancel;
byId("older").onclick = () => attempt(showOlder);

addEventListener("hashchange", jobs.openAddress);
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.dataTransfer.files.length) chooseFile(event.dataTransfer.files[0]);
});

jobs.openAddress();
