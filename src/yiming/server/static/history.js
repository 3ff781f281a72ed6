// Lists of decisions, each with who made it and a button that undoes or restores it.

import { described } from "./decisions.js";
import { $, el, joined } from "./dom.js";
import { isChinese, say } from "./texts.js";

/** `actions` has visitDecision(decision), undo(decision) and restore(decision). */
export function historyLine(decision, actions) {
  const { time, editor, undoneBy, number } = decision;
  const isUndone = undoneBy !== null;
  const when = new Date(time).toLocaleString(isChinese ? "zh-CN" : [], { dateStyle: "medium", timeStyle: "short" });
  const action = isUndone ? "restore" : "undo";
  return el("div.past", {},
    el("button.line", { disabled: number === null, onclick: () => actions.visitDecision(decision) },
      el("span.names", {},
        el(isUndone ? "del" : "span", {}, described(decision)),
        el("span.quiet", {}, joined(editor, when, isUndone && say("undoneBy", undoneBy))))),
    el("button.decides", { onclick: () => actions[action](decision) }, say(action)));
}

/** Fill the history's dialog, if it is open. */
export async function showHistory(store, actions) {
  if (!$("#history").open) return;
  const lines = (await store.ask("history")).map((decision) => historyLine(decision, actions));
  $("#history > div").replaceChildren(...(lines.length ? lines : [el("p.quiet", {}, say("noDecisions"))]));
  if (!$("#history").contains(document.activeElement)) $("#history [autofocus]").focus();
}
