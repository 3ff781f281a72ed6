// The panel for one entry: its Chinese, alternatives, origin, related names, label and history.

import { $, chinese, confidenceBadge, el, fill, joined } from "./dom.js";
import { historyLine } from "./history.js";
import { report } from "./messages.js";
import { inLanguage, say } from "./texts.js";

const RELATED_AT_FIRST = 6;
const NO_DETAIL = { choices: [], related: [], words: [], history: [] };
const NO_PREVIEW = { changes: {} };

export class Editor {
  entry;
  /** What the server adds to what the queue knows. It is empty until it has come. */
  detail = NO_DETAIL;
  /** Called when `detail` has come. */
  onDetail = () => {};
  #store;
  #box;
  #actions;
  #preview = NO_PREVIEW;
  #note;
  #details = 0;
  #previews = 0;

  /** `actions` has visit(entry), visitWord(word), rejectLink(), isUpToDate(entry, seen) and those of `historyLine`. */
  constructor(store, box, actions) {
    this.#store = store;
    this.#box = box;
    this.#actions = actions;
    box.onInput = () => {
      this.#note = undefined;
      this.#drawName();
      this.#fetchPreview().catch(report);
      actions.onTyped();
    };
  }

  /** Show an entry at once from what the queue knows, and the rest when the server has sent it. */
  show(entry) {
    if (entry !== this.entry) {
      [this.detail, this.#preview] = [NO_DETAIL, NO_PREVIEW];
      $("main").scrollTop = 0;
    }
    [this.entry, this.#note] = [entry, undefined];
    $("#editor").hidden = !entry;
    $("#nothing").hidden = Boolean(entry);
    this.#box.show(entry);
    if (!entry) return;
    this.#drawName();
    this.#drawDetail();
    this.#fetchDetail().catch(report);
  }

  /** Follow a change of the entry, without touching what is being typed. */
  refresh() {
    if (!this.entry) return;
    this.#followEntry();
    this.#fetchDetail().catch(report);
  }

  get hasDetail() {
    return this.detail !== NO_DETAIL;
  }

  /** Say something beside the box, until the editor types or moves on. */
  notice(text) {
    this.#note = text;
    this.#drawName();
  }

  pick(index) {
    if (this.detail.choices[index]) this.#box.type(this.detail.choices[index]);
  }

  /** The origin that is shown, which is then shown no longer, so that it cannot be rejected twice. */
  takeOrigin() {
    const { origin } = this.detail;
    if (!origin) return undefined;
    this.detail.origin = null;
    this.#drawDetail();
    return this.#store.items[origin.number];
  }

  /** The shared word that the typed name writes differently, or else the first. */
  get likeliestWord() {
    const words = this.entry?.names ? [] : this.detail.words;
    return words.find((word) => this.typedAs(word)) ?? words[0];
  }

  /** How the name in the box writes a shared word, if that is new. */
  typedAs(word) {
    const typed = this.#preview.words?.[word.name];
    return typed === word.zh ? undefined : typed;
  }

  #followEntry() {
    const wasOvertaken = !this.#actions.isUpToDate(this.entry, this.#box.correction.seen);
    const before = this.#box.correction.text;
    if (!this.#box.isEdited) this.#box.show(this.entry);
    if (wasOvertaken && before !== this.entry.zh) this.#note = say("changedTo", this.entry.zh);
    this.#drawName();
  }

  async #fetchDetail() {
    const [{ entry }, turn] = [this, ++this.#details];
    const detail = await this.#store.ask(this.#store.pathOf(entry));
    if (turn !== this.#details || entry !== this.entry) return;
    this.detail = { ...detail, words: detail.words.map((summary) => this.#store.word(summary)) };
    if (entry.names || this.#store.recheck(entry, detail)) this.#followEntry();
    this.#drawDetail();
    this.onDetail();
    await this.#fetchPreview();
  }

  /** Ask what the name in the box would do to other names. */
  async #fetchPreview() {
    const [{ entry, detail }, turn] = [this, ++this.#previews];
    const { text, everywhere } = this.#box.correction;
    const matters = entry.names || everywhere || (this.#box.isEdited && detail.related.length + detail.words.length);
    const preview = matters && text
      ? await this.#store.ask(this.#store.pathOf(entry, "/preview"), { name_zh: text, everywhere }) : NO_PREVIEW;
    if (turn !== this.#previews || entry !== this.entry || preview === this.#preview) return;
    this.#preview = preview;
    this.#drawRelated();
  }

  #drawName() {
    const { entry } = this;
    const { isEdited, correction } = this.#box;
    const { sourceWords, flagWords } = this.#store;
    $("#name").textContent = entry.name;
    $("#editor").classList.toggle("edited", isEdited);
    $("#approve span").textContent = say(isEdited ? "save" : entry.approved || entry.saving ? "next" : "approve");
    [$("#revert").hidden, $("#skip").hidden] = [!isEdited, isEdited];
    const status = entry.saving ? say("saving") : entry.approved ? say("approved") : inLanguage(sourceWords[entry.source]);
    $("#badges").replaceChildren(
      confidenceBadge(entry),
      el("span.quiet", {}, status),
      ...entry.flags.map((flag) => el("span.warning", {}, inLanguage(flagWords[flag]))));
    for (const button of $("#label div").children) button.ariaPressed = String(button.value === entry.label);
    for (const button of $("#choices div").children) button.ariaPressed = String(button.value === correction.text);
    const isOvertaken = isEdited && !this.#actions.isUpToDate(entry, correction.seen);
    const note = isOvertaken ? say("changedTo", entry.zh) : this.#note;
    Object.assign($("#notice"), { textContent: note ?? "", hidden: !note });
  }

  #drawDetail() {
    const { entry, detail } = this;
    $("#kind").textContent = entry.names
      ? say("wordIn", entry.names.length)
      : joined(entry.kind.words, entry.where, detail.rows > 1 && say("pieces", detail.rows), detail.id);
    $("#namesakes").hidden = !detail.namesakes && !this.#box.correction.everywhere;
    $("#namesakes span").textContent = say("alsoNamesakes", detail.namesakes ?? 0);
    $("#label").hidden = Boolean(entry.names) || !this.hasDetail || document.body.matches(".mapless");
    fill("#choices", detail.choices.slice(0, 9).map((choice, index) =>
      el("button.line", { value: choice, ariaPressed: choice === this.#box.correction.text, onclick: () => this.pick(index) },
        el("span.names", {}, chinese(choice)), el("kbd", {}, `Alt ${index + 1}`))));
    fill("#origin", detail.origin ? this.#origin(detail.origin) : []);
    fill("#past", detail.history.map((decision) => historyLine(decision, this.#actions)));
    this.#drawRelated();
  }

  #origin({ number, relation, part, metres }) {
    const distance = metres > 950 ? say("kilometres", (metres / 1000).toFixed(1)) : say("metres", Math.round(metres));
    return [
      this.#line(this.#store.items[number], el("kbd", {}, "Alt O")),
      el("p.quiet", {}, joined(metres >= 1 && distance, say("lends", inLanguage(relation), part))),
      el("button.decides", { id: "reject", onclick: this.#actions.rejectLink }, say("reject"), " ", el("kbd", {}, "Alt X")),
    ];
  }

  /** The names that follow the entry or would change with it, and the words that it shares. */
  #drawRelated(limit = RELATED_AT_FIRST * (this.entry.names ? 10 : 1)) {
    const { entry, detail } = this;
    const { changes } = this.#preview;
    const items = [...new Set([...Object.keys(changes).map(Number), ...detail.related])]
      .map((number) => this.#store.items[number])
      .sort((a, b) => (b.number in changes) - (a.number in changes) || b.prominence - a.prominence);
    const changing = Object.keys(changes).length;
    $("#related h3").textContent = changing
      ? say("willChange", changing) : say(entry.names ? "namesWithWord" : "derivedCount", items.length);
    const lines = items.slice(0, limit).map((item) =>
      this.#line(item, item.approved && el("span.badge.approved", {}, this.#box.isEdited ? say("stays") : "✓"), changes[item.number]));
    const more = el("button.line.quiet", { onclick: () => this.#drawRelated(Infinity) }, say("more", items.length - lines.length));
    fill("#related", items.length > limit ? [...lines, more] : lines);
    fill("#words", entry.names ? [] : detail.words.map((word) => this.#wordLine(word)));
  }

  #wordLine(word) {
    const others = word.names.map((number) => this.#store.items[number].name).filter((name) => name !== this.entry.name);
    return el("button.line", { onclick: () => this.#actions.visitWord(word) },
      el("span.names", {},
        el("span", {}, `${word.name} `, changed(word.zh, this.typedAs(word))),
        el("span.quiet.clipped", {}, joined(say("nameCount", word.names.length), [...new Set(others)].slice(0, 6).join(", ")))),
      word === this.likeliestWord && el("kbd", {}, "Alt W"));
  }

  #line(item, mark, becomes) {
    return el("button.line", { onclick: () => this.#actions.visit(item) },
      el("span.names", {}, changed(item.zh, becomes), el("span.quiet", {}, joined(item.name, item.kind.words))), mark);
  }
}

function changed(zh, becomes) {
  return becomes ? el("span.change", {}, el("del", {}, chinese(zh)), " ", el("ins", {}, chinese(becomes))) : chinese(zh);
}
