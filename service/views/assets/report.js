// The server's report, with the controls that the page adds to it.

import * as api from "./api.js";
import { attempt } from "./attempt.js";
import { download, element } from "./dom.js";
import { offerEachK } from "./elbow.js";

// The server has escaped users' text in the report, and the page's policy runs no inline script.
export async function fetchReport(job, signal) {
  const file = await api.report(job.id, signal);
  const report = element("template", { innerHTML: await file.text() }).content.querySelector(".report");
  signal.throwIfAborted();
  const stem = (job.input.name ?? "job").replace(/\.\w+$/, "");
  const saveLabels = () => attempt(async () => download(await api.labels(job.id), `${stem}-labels.csv`));
  const actions = element(
    "div",
    { className: "actions" },
    element("button", { className: "primary", onclick: saveLabels }, "Download labels"),
    element("button", { onclick: () => download(file, `${stem}-report.html`) }, "Download report"),
  );
  report.querySelector("header").append(actions);
  return report;
}

// `request` is what the job was made from, if that was in this visit.
export function offerReruns(report, job, request, submit) {
  if (!request) return noteOnElbow(report, "To try another k, choose the file again.");
  const { upload, options } = request;
  const scale = () => submit({ upload, options: { ...options, scale: "standard" } });
  report
    .querySelector("[data-code=dominant_column]")
    ?.append(element("button", { onclick: scale }, "Give columns equal weight"));

  // A job with a given k has no curve of its own, so it shows the one that its k was picked from.
  if (request.elbow) report.querySelector("#plots").append(request.elbow.cloneNode(true));
  const figure = report.querySelector("#elbow");
  if (!figure) return;
  const elbow = figure.cloneNode(true);
  noteOnElbow(report, "Click another k on the curve to try it.");
  offerEachK(figure, job.result.k, (k) => submit({ upload, options: { ...options, k }, elbow }));
}

function noteOnElbow(report, text) {
  report.querySelector("#elbow figcaption")?.append(" ", element("strong", {}, text));
}
