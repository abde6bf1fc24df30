// Wires the page together. The address's fragment names the job on show.

import * as api from "./api.js";
import { byId, download, element } from "./dom.js";
import { offerEachK } from "./elbow.js";
import * as form from "./form.js";
import * as panel from "./panel.js";
import { markCurrent, showOlder, showRecent } from "./recent.js";

const POLL_SECONDS = 1;
const PASSING_FAULTS = [0, 429, 502, 503, 504];

// The server drops a job's input when it ends, so running it again takes the file from here.
const requests = new Map(); // job id -> { upload, options, elbow }
let upload = null;
let running = null; // the id of the unfinished job on show
let activity = new AbortController();
let retryWithKey = null;

async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (error.status === 401) askForKey(action);
    else if (error.name !== "AbortError") panel.showProblem(error);
    form.revealOptions(error.message);
  }
}

function askForKey(action) {
  retryWithKey = action;
  byId("key-note").textContent = api.hasKey() ? "The server refused that key." : "This server needs a key.";
  byId("key-form").hidden = false;
  byId("key").focus();
}

// Gives the main panel to `work`, and stops whatever had it.
function takeOver(work) {
  return attempt(async () => {
    activity.abort();
    const { signal } = (activity = new AbortController());
    panel.hideProblem();
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) settle();
    }
  });
}

function settle() {
  running = null;
  panel.hideProgress();
}

function submit(request) {
  const replaced = requests.get(running)?.upload === request.upload ? running : null;
  return takeOver(async (signal) => {
    running = null;
    panel.showProgress(`Sending ${request.upload.file.name}`);
    panel.bringIntoView();
    if (replaced) api.cancel(replaced).catch(() => {}); // it may have ended meanwhile
    const job = await api.submit(request.upload.file, request.options, signal);
    if (!request.options.columns && !request.options.categorical) request.upload.input ??= job.input;
    requests.set(job.id, request);
    history.pushState(null, "", `#${job.id}`);
    await follow(job, signal);
  });
}

function openAddress() {
  return takeOver(async (signal) => {
    const id = location.hash.slice(1);
    panel.clearReport();
    if (!id) return showRecent();
    panel.showProgress("Opening the job");
    panel.bringIntoView();
    const [job] = await Promise.all([api.job(id, 0, signal), showRecent()]);
    await follow(job, signal);
  });
}

async function follow(job, signal) {
  const request = requests.get(job.id);
  if (request) {
    form.showUpload((upload = request.upload));
    form.showOptions(request.options);
  }
  running = job.id;
  while (job.status === "queued" || job.status === "running") {
    const { stage, fraction } = job.progress;
    panel.showProgress(job.status === "queued" ? "Waiting for a worker" : `Clustering: ${stage}`, fraction);
    job = await poll(job, signal);
  }
  attempt(showRecent);
  if (job.status === "succeeded") return present(job, request, signal);
  panel.clearReport();
  throw new Error(job.error?.detail ?? "The job was cancelled.");
}

// A job outlives a restart of the server, so the page keeps asking.
async function poll(job, signal) {
  const pause = api.pause(POLL_SECONDS);
  const next = await api.job(job.id, POLL_SECONDS, signal).catch((error) => {
    if (!PASSING_FAULTS.includes(error.status)) throw error;
    panel.showProgress(`${error.message} Trying again.`);
    return job;
  });
  if (!next.finished_at) await pause; // a busy server may answer a long poll at once
  signal.throwIfAborted();
  return next;
}

async function present(job, request, signal) {
  panel.showProgress("Drawing the report", 1);
  const { file, report } = await panel.fetchReport(job.id, signal);
  const stem = (job.input.name ?? "job").replace(/\.\w+$/, "");
  const saveLabels = () => attempt(async () => download(await api.labels(job.id), `${stem}-labels.csv`));
  const actions = element(
    "div",
    { className: "actions" },
    element("button", { className: "primary", onclick: saveLabels }, "Download labels"),
    element("button", { onclick: () => download(file, `${stem}-report.html`) }, "Download report"),
  );
  report.querySelector("header").append(actions);
  if (request) offerReruns(report, job, request);
  else noteOnElbow(report, "To try another k, choose the file again.");
  panel.showReport(report);
  panel.hideProgress();
  // Whoever picked a k is likely to try its neighbour next.
  if (request?.options.k) report.querySelector(".k-choices [aria-current]")?.focus({ preventScroll: true });
}

function offerReruns(report, job, request) {
  const { upload, options } = request;
  const scale = () => submit({ upload, options: { ...options, scale: "standard" } });
  report
    .querySelector("[data-code=dominant_column]")
    ?.append(element("button", { onclick: scale }, "Give columns equal weight"));

  // A job with a given k has no curve of its own, so it shows the one that its k was picked from.
  const elbow = (request.elbow ??= report.querySelector("#elbow")?.cloneNode(true));
  if (!elbow) return;
  report.querySelector("#elbow")?.remove();
  report.querySelector("#plots").append(elbow.cloneNode(true));
  noteOnElbow(report, "Click another k on the curve to try it.");
  offerEachK(report.querySelector("#elbow"), job.result.k, (k) => submit({ upload, options: { ...options, k }, elbow }));
}

function noteOnElbow(report, text) {
  report.querySelector("#elbow figcaption")?.append(" ", element("strong", {}, text));
}

// Options typed before the first file apply to it. A later file keeps only those that suit any table.
function chooseFile(file, preset) {
  const { scale, metric } = Object.fromEntries(new FormData(byId("options")));
  const kept = upload ? { scale, metric } : form.readOptions();
  form.showUpload((upload = { file }));
  form.showOptions(preset ?? kept);
  panel.clearReport();
  if (location.hash) history.pushState(null, "", location.pathname);
  markCurrent();
  submit({ upload, options: form.readOptions() });
}

byId("file").onchange = ({ target }) => {
  if (target.files.length) chooseFile(target.files[0]);
  target.value = ""; // so that the same file can be chosen again once it is mended
};
byId("sample").onclick = () => attempt(async () => chooseFile(await api.sample(), { scale: "standard" }));
byId("toggle-columns").onclick = form.toggleColumns;
byId("reading").onchange = () => upload && form.showUpload((upload = { file: upload.file }));
byId("options").onsubmit = (event) => {
  event.preventDefault();
  if (upload) attempt(() => submit({ upload, options: form.readOptions() }));
  else byId("file").click();
};
byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  api.rememberKey(byId("key").value.trim());
  event.target.reset();
  event.target.hidden = true;
  byId("file").focus();
  attempt(retryWithKey);
};
byId("cancel").onclick = () => (running ? attempt(() => api.cancel(running)) : takeOver(() => {}));
byId("older").onclick = () => attempt(showOlder);

addEventListener("hashchange", openAddress);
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

openAddress();
