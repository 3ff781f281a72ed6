// The box in which a Chinese name is typed. Nothing that the editor typed is lost or overwritten:
// it stays with its entry, also over a reload, until it is saved or dropped.

import { $ } from "./dom.js";
import { say } from "./texts.js";

/** How long a name must have been on the screen before it can be approved as it stands. */
const GLANCE_MILLISECONDS = 300;
const UNSAVED_KEY = "yiming-unsaved";
const HAN = /\p{Script=Han}/u;
/** A word or number in another script, or a mark that no Chinese name is written with. */
const NOT_CHINESE = /\p{Script=Latin}+|\p{Nd}+|[^\p{Script=Han}\s·（）()\-－—/／、]/gu;

export class NameBox {
  entry;
  /** Called when the text or the namesakes' checkbox changes, but not in the middle of composing. */
  onInput = () => {};
  #store;
  #box = $("#chinese");
  #everywhere = $("#everywhere");
  /** By the key of each entry: {text, everywhere, seen}, where `seen` is the version it was typed over. */
  #unsaved = JSON.parse(sessionStorage.getItem(UNSAVED_KEY) ?? "{}");
  #seen;
  #offered;
  #shownAt = 0;
  #isComposing = false;

  constructor(store) {
    this.#store = store;
    this.#box.oninput = this.#everywhere.onchange = () => this.#edited();
    this.#box.addEventListener("compositionstart", () => (this.#isComposing = true));
    this.#box.addEventListener("compositionend", () => ((this.#isComposing = false), this.#edited()));
    this.#box.addEventListener("beforeinput", (event) => /LineBreak|Paragraph/.test(event.inputType) && event.preventDefault());
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe($("main"));
  }

  /** What would be saved, and over which version. */
  get correction() {
    const text = this.#box.value.replace(/[\s\p{Cc}]+/gu, " ").replace(/\p{Cf}/gu, "").trim();
    return { text, everywhere: this.#everywhere.checked, seen: this.#seen };
  }

  get isEdited() {
    return this.#isComposing || this.#box.value !== this.#offered || this.#everywhere.checked;
  }

  /** Whether an entry has typed text that is neither saved nor on its way to the server. */
  hasUnsaved(entry) {
    const unsaved = this.#unsaved[this.#store.keyOf(entry)];
    return Boolean(unsaved) && unsaved.text !== entry.saving?.text && (unsaved.text !== entry.zh || unsaved.everywhere);
  }

  /** Show an entry, with whatever was typed for it before. Its text is selected, to be typed over. */
  show(entry) {
    if (this.#isComposing) this.#finishComposing();
    const unsaved = entry && this.hasUnsaved(entry) ? this.#unsaved[this.#store.keyOf(entry)] : {};
    const before = [this.entry, this.#box.value];
    this.entry = entry;
    this.#offered = entry?.saving?.text ?? entry?.zh ?? "";
    this.#seen = unsaved.seen ?? entry?.version;
    this.#everywhere.checked = Boolean(unsaved.everywhere);
    const text = unsaved.text ?? this.#offered;
    if (entry === before[0] && text === before[1]) return;
    this.#box.value = text;
    this.#box.setSelectionRange(0, text.length);
    this.#fit();
    this.startGlance();
  }

  /** Put a text in the box, as if it were typed. */
  type(text) {
    this.#box.value = text;
    this.#edited();
  }

  revert() {
    this.forget(this.entry);
    this.show(this.entry);
    this.onInput();
  }

  /** Keep a correction for an entry, as if it had been typed there. */
  keep(entry, correction) {
    this.#unsaved[this.#store.keyOf(entry)] = correction;
    this.#persist();
  }

  /** Drop what is kept for an entry; with `correction`, only if nothing was typed after that. */
  forget(entry, correction) {
    const key = this.#store.keyOf(entry);
    if (!correction || this.#unsaved[key] === correction) delete this.#unsaved[key];
    this.#persist();
  }

  focus() {
    this.#box.focus({ preventScroll: true });
  }

  startGlance() {
    this.#shownAt = performance.now();
  }

  /** Whether the editor could have read the name by the time of this key or click. */
  wasSeenBy(event) {
    return event.timeStamp - this.#shownAt >= GLANCE_MILLISECONDS;
  }

  /** A question if the text looks like a slip of the keyboard, given the names that were on offer. */
  doubt(choices) {
    const [{ text }, known] = [this.correction, [this.entry.zh, ...choices]];
    if (known.includes(text)) return undefined;
    if (!HAN.test(text)) return say("noChinese");
    const piecesOf = (name) => name.match(NOT_CHINESE) ?? [];
    const allowed = new Set([this.entry.name.replace(/['’]s\b/g, ""), ...known].flatMap(piecesOf));
    const stray = piecesOf(text).find((piece) => !allowed.has(piece));
    return stray && say("strayText", stray);
  }

  #edited() {
    if (!this.entry) return;
    if (this.isEdited) this.keep(this.entry, { ...this.correction, text: this.#box.value });
    else this.forget(this.entry);
    this.#shownAt = -Infinity; // The editor has seen what they typed.
    this.#fit();
    if (!this.#isComposing) this.onInput();
  }

  /** Make the input method commit its letters to the entry that they were typed for. */
  #finishComposing() {
    this.#box.blur();
    this.#isComposing = false;
    this.focus();
  }

  #persist() {
    sessionStorage.setItem(UNSAVED_KEY, JSON.stringify(this.#unsaved));
  }

  /** The box grows, so that no part of a long name is out of sight. */
  #fit() {
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight + 3}px`; // The borders, and rounding.
  }
}
