// The page's only way to the server: the public API, with the key if one was given.

const KEY = "kmeans-api-key";

class Problem extends Error {
  constructor(status, { detail, errors }) {
    super(detail);
    this.status = status;
    this.errors = errors ?? [];
  }
}

// The key lasts as long as the tab, and is never put in a URL.
export const rememberKey = (key) => sessionStorage.setItem(KEY, key);
export const hasKey = () => sessionStorage.getItem(KEY) !== null;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

async function request(path, { headers, ...init } = {}, retries = 10) {
  const key = hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
  const response = await fetch(path, { ...init, headers: { ...key, ...headers } }).catch(() => {
    throw new Problem(0, { detail: unsent(init) });
  });
  if (response.ok) return response;
  if (response.status === 429 && !init.method && retries > 0) {
    await pause(Number(response.headers.get("Retry-After") ?? 1));
    return request(path, { headers, ...init }, retries - 1);
  }
  const fallback = { detail: `The server answered ${response.status} ${response.statusText}.` };
  throw new Problem(response.status, await response.json().catch(() => fallback));
}

// Browsers do not tell these causes apart.
const unsent = ({ body }) =>
  body
    ? "The file was not sent: the server cannot be reached, the file is over its size limit, " +
      "or the file has changed since you chose it."
    : "The server cannot be reached.";

const json = async (path, init) => (await request(path, init)).json();
const blob = async (path, init) => (await request(path, init)).blob();
const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;

export function submit(file, options, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(options)) {
    body.append(name, Array.isArray(value) ? JSON.stringify(value) : value);
  }
  body.append("file", file);
  return json("v1/jobs", { method: "POST", body, signal });
}

export const job = (id, wait, signal) => json(jobPath(id), { headers: { Prefer: `wait=${wait}` }, signal });
export const jobs = (query) => json(`v1/jobs?${new URLSearchParams(query)}`);
export const cancel = (id) => request(`${jobPath(id)}/cancel`, { method: "POST" });
export const report = (id, signal) => blob(`${jobPath(id)}/report`, { signal });
export const labels = (id) => blob(`${jobPath(id)}/labels`, { headers: { Accept: "text/csv" } });
export const sample = async () => new File([await blob("sample.csv")], "customers.csv", { type: "text/csv" });
