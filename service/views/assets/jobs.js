// Takes a job from its submission, or from the address's fragment, to its report.

import * as api from "./api.js";
import { attempt } from "./attempt.js";
import * as form from "./form.js";
import * as panel from "./panel.js";
import { showRecent } from "./recent.js";
import { fetchReport, offerReruns } from "./report.js";

const POLL_SECONDS = 1;
const PASSING_FAULTS = [0, 429, 502, 503, 504];

// The server drops a job's input when it ends, so running it again takes the file from here.
const requests = new Map(); // job id -> { upload, options, elbow }
let running = null; // the id of the unfinished job on show
let activity = new AbortController();

export function submit(request) {
  const replaced = requests.get(running)?.upload === request.upload ? running : null;
  return takeOver(async (signal) => {
    panel.showProgress(`Sending ${request.upload.file.name}`);
    panel.bringIntoView();
    if (replaced) api.cancel(replaced).catch(() => {}); // at worst it runs to its end
    const job = await api.submit(request.upload.file, request.options, signal);
    if (!request.options.columns && !request.options.categorical) request.upload.input ??= job.input;
    requests.set(job.id, request);
    history.pushState(null, "", `#${job.id}`);
    attempt(showRecent);
    await follow(job, signal);
  });
}

export function openAddress() {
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

// Before there is a job, there is only the upload to stop.
export const cancel = () => (running ? attempt(() => api.cancel(running)) : takeOver(() => {}));

// Gives the main panel to `work`, and stops whatever had it.
function takeOver(work) {
  return attempt(async () => {
    activity.abort();
    const { signal } = (activity = new AbortController());
    running = null;
    panel.hideProblem();
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) panel.hideProgress();
    }
  });
}

async function follow(job, signal) {
  const request = requests.get(job.id);
  if (request) {
    form.showUpload(request.upload);
    form.showOptions(request.options);
  }
  if (!job.finished_at) job = await ended(job, signal);
  if (job.status !== "succeeded") {
    panel.clearReport();
    throw new Error(job.error?.detail ?? "The job was cancelled.");
  }
  panel.showProgress("Drawing the report", 1);
  const report = await fetchReport(job, signal);
  offerReruns(report, job, request, submit);
  panel.showReport(report);
  // Whoever picked a k is likely to try its neighbour next.
  if (request?.options.k) report.querySelector(".k-choices [aria-current]")?.focus({ preventScroll: true });
}

async function ended(job, signal) {
  running = job.id;
  let fault = null;
  while (!job.finished_at) {
    const stage = job.status === "queued" ? "Waiting for a worker" : `Clustering: ${job.progress.stage}`;
    panel.showProgress(fault ? `${fault.message} Trying again.` : stage, job.progress.fraction);
    const pause = api.pause(POLL_SECONDS); // a busy server may answer a long poll at once
    try {
      job = await api.job(job.id, POLL_SECONDS, signal);
      fault = null;
    } catch (error) {
      if (!PASSING_FAULTS.includes(error.status)) throw error;
      fault = error; // a job outlives a restart of the server
    }
    if (!job.finished_at) await pause;
    signal.throwIfAborted();
  }
  running = null;
  attempt(showRecent);
  return job;
}
