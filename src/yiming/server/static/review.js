// The review page: ties the queue, the editor and the map to the keys and to the server.
//
// The page moves on as soon as a name is approved, and the decision is sent behind it. So whatever
// is typed next goes to the name that is on the screen, however slow the server is.

import { Decisions, described, editorName, setEditorName } from "./decisions.js";
import { $, afterPaint } from "./dom.js";
import { Editor } from "./editor.js";
import { Filters } from "./filters.js";
import { Finder } from "./finder.js";
import { showHistory } from "./history.js";
import { listen, returnFocus } from "./input.js";
import { confirmSaving, reconnected, report } from "./messages.js";
import { NameBox } from "./name-box.js";
import { Queue } from "./queue.js";
import { request, Store } from "./store.js";
import { say, switchLanguage, translatePage } from "./texts.js";

const POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 50;
let listings = 0;
/** Settles when the list is that of the filters as they stand. */
let listed;
/** Whether the map has yet to move to the entry. It does not move again when that is refreshed. */
let movesMap = true;
let mapTimer;
let rowsOnMap;

function select(entry, { aside = false, move = true } = {}) {
  movesMap = move && !filters.followsView;
  queue.mark(entry, aside);
  editor.show(entry);
  // The map is drawn once, with the origin, unless the server is slow to say which that is.
  clearTimeout(mapTimer);
  mapTimer = setTimeout(showOnMap, 4 * PATIENCE_MILLISECONDS);
}

function showOnMap() {
  const { entry, detail, hasDetail } = editor;
  const rows = entry && !entry.names ? [entry.row, detail.origin?.row ?? null] : [null, null];
  clearTimeout(mapTimer);
  // Placing the labels again is the slowest thing on the page, so it is not done for nothing.
  if (movesMap || String(rows) !== String(rowsOnMap)) map?.select(...rows, { move: movesMap });
  rowsOnMap = rows;
  if (hasDetail) movesMap = false;
}

/** List what passes the filters, and go to the first entry unless the editor is to `stay`. */
function relist({ stay = false } = {}) {
  const [turn, before] = [++listings, editor.entry];
  // A name of the old list must not stand in for the one that the editor is waiting for.
  const clearing = !stay && setTimeout(() => turn === listings && showList([], say("loading"), false), PATIENCE_MILLISECONDS);
  listed = filters.entries().catch(report).then((entries = []) => {
    clearTimeout(clearing);
    if (turn === listings) showList(entries, "", editor.entry && (stay || editor.entry !== before));
  });
  return listed;
}

function showList(entries, status, stays) {
  queue.list(entries, stays && editor.entry);
  $("#count").textContent = status || filters.describe(entries);
  $("#nothing").textContent = status || say("nothingMatches");
  filters.showProgress();
  if (stays) return;
  select(entries[0]);
  if (document.activeElement === document.body) returnFocus(box);
}

async function leaveFilters() {
  const control = document.activeElement;
  await listed;
  if (!editor.entry || control !== document.activeElement) return;
  control.blur();
  showPane("queue");
  box.startGlance();
  returnFocus(box);
}

async function approve(event) {
  const { entry, correction, isEdited } = box;
  if (!entry) return;
  if (!correction.text) return editor.notice(say("emptyName"));
  if (isEdited || !(entry.approved || entry.saving)) {
    if (!box.wasSeenBy(event)) return editor.notice(say("tooSoon"));
    if (!editorName()) return openDialog("naming");
    const doubt = box.doubt(editor.detail.choices);
    if (doubt && !(await confirmSaving(correction.text, doubt))) return;
    if (!decisions.isUpToDate(entry, correction.seen)) {
      correction.seen = entry.version;
      if (!(await confirmSaving(correction.text, say("replaceChanged", entry.zh)))) return;
    }
    // A correction is kept until the server has it, so that a failure or a reload loses nothing.
    if (isEdited) box.keep(entry, correction);
    decisions.approve(entry, correction, () => box.forget(entry, correction));
  }
  select(queue.neighbour(1));
}

/** Go to a shared word, taking along the way in which the name in the box writes it. */
function visitWord(word) {
  const text = editor.typedAs(word);
  if (text) box.keep(word, { text, everywhere: false, seen: word.version });
  visit(word);
}

async function visitDecision({ kind, name, number }) {
  $("#history").close();
  if (kind === "worded") visit(store.word((await store.ask(store.pathOf({ name, names: [] }))).words[0]));
  else if (number !== null) visit(store.items[number]);
}

function rejectLink() {
  const origin = editor.takeOrigin();
  if (origin) decisions.rejectLink(editor.entry, origin, box.correction.seen);
}

/** Undo the last decision and go back to its name, unless the editor has gone on to other work. */
async function undoLast() {
  const before = editor.entry;
  const decision = await decisions.undo();
  if (!decision || editor.entry !== before || box.isEdited || decision.kind === "worded") return;
  if (decision.number !== null) select(store.items[decision.number]);
}

/** An action that first makes sure that the history can say who took it. */
const signed = (action) => (...values) => (editorName() ? action(...values) : openDialog("naming"));
const visit = (entry, move = true) => select(entry, { aside: true, move });

function openDialog(id) {
  $("#naming input").value = editorName();
  $("#history [role=alert]").hidden = true;
  $("#history > div").replaceChildren();
  $(`#${id}`).showModal();
  showHistory(store, actions).catch(report);
}

function showEditorName() {
  $("#editor-name").textContent = editorName() || say("yourName");
}

function showUndo() {
  const { lastOwn } = store;
  $("#undo").disabled = !lastOwn && !decisions.waiting;
  $("#undo").title = lastOwn ? `${described(lastOwn)} (Alt Z)` : "";
  $("#undo .subject").textContent = lastOwn?.name ?? "";
}

function showPane(pane) {
  document.body.dataset.pane = pane;
  for (const button of $("#panes").children) button.ariaPressed = String(button.value === pane);
}

function followChanges(entries, { nameOfRow, labelOfRow }) {
  showUndo();
  if (!entries.length) return;
  queue.draw();
  finder.noteChanged(entries);
  filters.forgetWords();
  filters.offerSourcesAndFlags();
  if (map) afterPaint(() => Object.entries(nameOfRow).some(([row, zh]) => mapData.chinese[row] !== zh) && map.rename(nameOfRow));
  const hasNewLabels = entries.some((entry) => !entry.names && entry.label !== (mapData?.labelStates[entry.row] ?? "automatic"));
  if (hasNewLabels) map?.setLabelStates(labelOfRow);
  // Corrected names take other room on a sheet, so its labels are found again before it is called done.
  const isDone = filters.showProgress();
  if (filters.followsSheet && (hasNewLabels || isDone)) relistArea();
  editor.refresh();
  showHistory(store, actions).catch(report);
}

function relistArea() {
  filters.forgetArea();
  relist({ stay: true });
}

const catchUp = () => store.catchUp().then(reconnected, report);

async function poll() {
  if (!document.hidden) await catchUp();
  setTimeout(poll, POLL_MILLISECONDS);
}

translatePage();
const [mapData, queueData] = await Promise.all([request("api/map"), request("api/queue")]).catch((error) => {
  report(error);
  throw error;
});
const store = new Store(queueData);
const caughtUp = store.catchUp();
const map = mapData && YimingMap.create($("#map"), mapData, {
  onSelect: (row) => Number.isInteger(store.itemOfRow[row]) && visit(store.items[store.itemOfRow[row]], false),
  onMove: () => filters.followsView && relistArea(),
});
const box = new NameBox(store);
const finder = new Finder(store);
const filters = new Filters(store, finder, map);
const queue = new Queue(store, box, (entry) => (select(entry), returnFocus(box)));
const decisions = new Decisions(store, {
  visit,
  onSettled(entry) {
    showUndo();
    queue.draw();
    if (entry && entry === editor.entry) editor.refresh();
  },
});
const actions = {
  visit,
  visitWord,
  visitDecision: (decision) => visitDecision(decision).catch(report),
  rejectLink: signed(rejectLink),
  undo: signed((decision) => decisions.undo(decision)),
  restore: signed((decision) => decisions.restore(decision)),
  isUpToDate: (entry, seen) => decisions.isUpToDate(entry, seen),
  onTyped: () => queue.draw(),
};
const editor = new Editor(store, box, actions);
// The reply to a decision refreshes the detail, so the map can wait until that has been confirmed.
editor.onDetail = () => decisions.waiting || afterPaint(showOnMap);
store.onChange = followChanges;
await caughtUp.catch(report);

const commands = {
  approve,
  move: (step) => select(queue.neighbour(step)),
  revert: () => (box.entry && box.revert(), box.focus()),
  leaveFilters,
  withAlt: {
    KeyA: () => $("#namesakes").hidden || $("#everywhere").click(),
    KeyH: () => openDialog("history"),
    KeyO: () => editor.detail.origin && visit(store.items[editor.detail.origin.number]),
    KeyS: () => (showPane("queue"), $("[type=search]").focus(), $("[type=search]").select()),
    KeyW: () => editor.likeliestWord && visitWord(editor.likeliestWord),
    KeyX: actions.rejectLink,
    KeyZ: signed(undoLast),
    ...Object.fromEntries([..."123456789"].map((digit) => [`Digit${digit}`, () => editor.pick(digit - 1)])),
  },
};
listen(box, commands);
$("#filters").oninput = () => relist();
$("#filters").onsubmit = (event) => event.preventDefault();
$("#approve").onclick = approve;
$("#revert").onclick = () => box.revert();
$("#skip").onclick = () => commands.move(1);
$("#undo").onclick = commands.withAlt.KeyZ;
$("#language").onclick = switchLanguage;
$("#naming form").onsubmit = () => (setEditorName($("#naming input").value), showEditorName());
for (const button of $("#label div").children) {
  button.onclick = signed(() => button.value !== editor.entry.label && decisions.setLabel(editor.entry, button.value));
}
for (const button of $("#panes").children) button.onclick = () => showPane(button.value);
for (const button of document.querySelectorAll("[data-opens]")) button.onclick = () => openDialog(button.dataset.opens);
addEventListener("focus", catchUp);
addEventListener("beforeunload", (event) => decisions.waiting && event.preventDefault());

showEditorName();
showPane("queue");
await relist();
returnFocus(box);
if (!editorName()) openDialog("naming");
setTimeout(poll, POLL_MILLISECONDS);
afterPaint(() => finder.load().then(() => (queue.draw(), editor.refresh()), report));
