// What the page tells the editor: passing notes, problems that stay, and questions.

import { $, el } from "./dom.js";
import { RequestError } from "./store.js";
import { say } from "./texts.js";

const TOAST_MILLISECONDS = 5000;
const problems = new Map();
let toastTimer;

export function toast(text) {
  clearTimeout(toastTimer);
  Object.assign($("#toast"), { textContent: text, hidden: false });
  toastTimer = setTimeout(() => ($("#toast").hidden = true), TOAST_MILLISECONDS);
}

/** Show a problem until it is dismissed or solved. A new one on the same subject replaces it. */
export function showProblem(subject, text, visit) {
  solved(subject);
  const problem = el("div.problem", {},
    el("p", {}, text),
    visit && el("button", { onclick: visit }, say("goToIt")),
    el("button", { onclick: () => solved(subject), ariaLabel: say("close") }, "×"));
  problems.set(subject, $("#problems").appendChild(problem));
  $("#toast").hidden = true;
  // An open dialog covers the page's own problems.
  const inDialog = $("dialog[open] [role=alert]");
  if (inDialog) Object.assign(inDialog, { textContent: text, hidden: false });
}

export function solved(subject) {
  problems.get(subject)?.remove();
  problems.delete(subject);
}

/** For the `catch` of a request that only reads. The next one that succeeds should call `reconnected`. */
export function report(error) {
  if (!(error instanceof RequestError)) throw error;
  showProblem("connection", error.message);
}

export const reconnected = () => solved("connection");

/** Ask before a text is saved. Enter, Escape and the space bar all answer no. */
export function confirmSaving(text, question) {
  const dialog = $("#question");
  $("#question h2").textContent = text;
  $("#question p").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}
