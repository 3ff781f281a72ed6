// Where keys and clicks go. No plain key is a shortcut: text goes to the control that has the focus,
// or else to the name box. Only Enter, a click or a key with Alt can change data.

import { $ } from "./dom.js";

const TAKES_TEXT = "textarea, select, input:not([type=radio], [type=checkbox])";
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };
/** On a touch screen, giving the box the focus would raise a keyboard over half of the page. */
const isTouchScreen = matchMedia("(pointer: coarse)").matches;

/** `commands` has approve(event), move(step), revert(), leaveFilters(), and `withAlt` by key code. */
export function listen(box, commands) {
  addEventListener("keydown", (event) => onKey(event, box, commands), { capture: true });
  addEventListener("keyup", refuseSpaceBar, { capture: true });
  addEventListener("click", refuseSecondClick, { capture: true });
  // An input method can only start in a text box, so after a click the focus goes back there.
  // That waits until the click has had its effect, such as choosing a tab.
  addEventListener("click", ({ target, detail }) => detail && setTimeout(() => {
    const isCopying = target.closest("#name, #kind") && !getSelection().isCollapsed;
    if (!isCopying && !document.activeElement.matches(TAKES_TEXT)) returnFocus(box);
  }));
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.addEventListener("close", () => {
      box.startGlance();
      if (!document.activeElement.matches(TAKES_TEXT)) returnFocus(box);
    });
    dialog.addEventListener("click", (event) => event.target === dialog && isOutside(event, dialog) && dialog.close());
  }
}

export function returnFocus(box) {
  if (!isTouchScreen && !$("dialog[open]")) box.focus();
}

function onKey(event, box, commands) {
  const { key, target } = event;
  const takesText = target.matches(TAKES_TEXT);
  // Keys belong to the input method while it composes. Safari marks its last Enter only by 229.
  if (event.isComposing || event.keyCode === 229) {
    if (!takesText && !$("dialog[open]")) box.focus();
    return;
  }
  refuseSpaceBar(event);
  if (key === "Enter" && event.repeat) return event.preventDefault();
  // The key may close the dialog, whose own event for that can come after the next key.
  if ($("dialog[open]")) return box.startGlance();
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
  const command = commandFor(event, commands);
  if (command) {
    event.preventDefault();
    event.stopPropagation();
    command(event);
  } else if (!takesText && !event.altKey && /^(\S|Backspace|Dead)$/u.test(key)) {
    event.stopPropagation(); // The map would take + and - for itself.
    box.focus();
  }
}

function commandFor({ key, code, target, altKey, ctrlKey, shiftKey, repeat }, commands) {
  // AltGr, with which many keyboards type letters, reports both Alt and Control.
  if (altKey) return ctrlKey || shiftKey || repeat ? undefined : commands.withAlt[code];
  if (target.matches("select, [type=radio]")) return key === "Escape" ? commands.leaveFilters : undefined;
  if (key in STEPS && !target.closest("#map")) return () => commands.move(STEPS[key]);
  if (target.matches("[type=search]")) return key === "Enter" || key === "Escape" ? commands.leaveFilters : undefined;
  if (key === "Escape") return commands.revert;
  return key === "Enter" && target.matches("#chinese, #everywhere") ? commands.approve : undefined;
}

/** The space bar ends every word of pinyin, so it must not press a button that changes data. */
function refuseSpaceBar(event) {
  if (event.key === " " && event.target.matches(".decides")) event.preventDefault();
}

/** By the second click of a double click, the button may be about another name. */
function refuseSecondClick(event) {
  if (event.detail < 2 || !event.target.closest(".decides")) return;
  event.preventDefault();
  event.stopPropagation();
}

function isOutside({ clientX, clientY }, element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return clientX < left || clientX > right || clientY < top || clientY > bottom;
}
