// The list of recent jobs. Each links to #<job id>.

import * as api from "./api.js";
import { byId, element } from "./dom.js";

const PAGE_SIZE = 8;
const dates = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
let latestRequest = 0;
let cursor = null;

export const showRecent = () => load({}, []);
export const showOlder = () => load({ cursor }, [...byId("recent-list").children]);

async function load(query, kept) {
  const request = ++latestRequest;
  const page = await api.jobs({ limit: PAGE_SIZE, ...query });
  if (request !== latestRequest) return;
  cursor = page.next_cursor;
  const entries = [...kept, ...page.jobs.map(entry)];
  byId("recent-list").replaceChildren(...entries);
  byId("recent").hidden = entries.length === 0;
  byId("older").hidden = !cursor;
  markCurrent();
}

export function markCurrent() {
  for (const link of byId("recent-list").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  }
}

function entry(job) {
  const outcome = job.k ? `k = ${job.k}` : job.status;
  const link = element(
    "a",
    { href: `#${job.id}` },
    element("span", {}, job.input.name ?? `Job ${job.id.slice(0, 8)}`),
    element(
      "span",
      { className: "note" },
      `${outcome} · ${job.input.rows.toLocaleString()} rows · ${dates.format(new Date(job.created_at))}`,
    ),
  );
  return element("li", {}, link);
}
