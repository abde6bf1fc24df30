// Runs what the user asked for, and shows why it failed. If it lacked a key, it is run again with one.

import * as api from "./api.js";
import { byId } from "./dom.js";
import { revealOptions } from "./form.js";
import { showProblem } from "./panel.js";

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (error.status === 401) return askForKey(action);
    showProblem(error);
    revealOptions(error.message);
  }
}

function askForKey(action) {
  const form = byId("key-form");
  form.hidden = false;
  byId("key-note").textContent = api.hasKey() ? "The server refused that key." : "This server needs a key.";
  byId("key").focus();
  form.onsubmit = (event) => {
    event.preventDefault();
    api.rememberKey(byId("key").value.trim());
    form.reset();
    form.hidden = true;
    byId("file").focus();
    attempt(action);
  };
}
