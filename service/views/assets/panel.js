// The main panel: a job's progress, its report, or what went wrong.

import { byId, element } from "./dom.js";

export function showProgress(stage, fraction) {
  byId("working").hidden = false;
  byId("report").inert = true;
  byId("stage").textContent = stage;
  if (fraction) byId("progress").value = fraction;
  else byId("progress").removeAttribute("value");
}

export function hideProgress() {
  byId("working").hidden = true;
  byId("report").inert = false;
}

// The server's messages put the names of options in backticks.
const withCode = (text) => text.split(/`([a-z_]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));

export function showProblem({ message, errors = [] }) {
  const further = errors.filter(({ detail }) => !message.includes(detail));
  byId("problem").replaceChildren(
    element("p", {}, ...withCode(message)),
    element("ul", {}, ...further.map(({ detail }) => element("li", {}, ...withCode(detail)))),
  );
  byId("problem").hidden = false;
  byId("job").scrollIntoView({ block: "nearest" });
}

export const hideProblem = () => (byId("problem").hidden = true);

export function clearReport() {
  byId("report").replaceChildren();
  document.title = "kmeans-service";
}

export function showReport(report) {
  const title = report.querySelector("h1").textContent;
  byId("report").replaceChildren(report);
  hideProgress();
  byId("spoken").textContent = title;
  document.title = `${title} · kmeans-service`;
}

// On a phone the panel lies below the form, and by keyboard the report's controls come next.
export function bringIntoView() {
  byId("job").focus({ preventScroll: true });
  const { top } = byId("job").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("job").scrollIntoView();
}
