// The list of entries. Only the rows in view exist as elements.

import { $, chinese, confidenceBadge, el, joined } from "./dom.js";
import { inLanguage, say } from "./texts.js";

const ROW_HEIGHT = 66;

export class Queue {
  #store;
  #box;
  #list = $("#queue");
  /** A decision leaves its row in place until the filters change, so that nothing jumps. */
  #entries = [];
  #cursor = 0;
  #selected;

  constructor(store, box, onSelect) {
    this.#store = store;
    this.#box = box;
    // Rows are drawn again at any time, which would swallow a click on one. So this goes by position.
    const entryAt = ({ clientY }) => this.#entries[Math.floor((clientY - $("#rows").getBoundingClientRect().top) / ROW_HEIGHT)];
    $("#rows").onpointerup = (event) => event.button === 0 && entryAt(event) && onSelect(entryAt(event));
    this.#list.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.#list);
  }

  /** List other entries. If `staying` is among them, the place in the queue stays with it. */
  list(entries, staying) {
    this.#entries = entries;
    this.#cursor = Math.max(0, entries.indexOf(staying));
    $("#rows").style.height = `${entries.length * ROW_HEIGHT}px`;
    this.#scrollToCursor();
    this.draw();
  }

  /** Mark an entry. One that is reached `aside`, such as an origin, leaves the place in the queue. */
  mark(entry, aside) {
    this.#selected = entry;
    const index = aside ? -1 : this.#entries.indexOf(entry);
    if (index >= 0) {
      this.#cursor = index;
      this.#scrollToCursor();
    }
    this.draw();
  }

  /** The entry `step` rows on or, after a step aside, the one that was left. */
  neighbour(step) {
    const moved = this.#cursor + (this.#entries[this.#cursor] === this.#selected ? step : 0);
    return this.#entries[Math.max(0, Math.min(this.#entries.length - 1, moved))] ?? this.#selected;
  }

  draw() {
    const first = Math.max(0, Math.floor(this.#list.scrollTop / ROW_HEIGHT) - 4);
    const visible = this.#entries.slice(first, first + this.#list.clientHeight / ROW_HEIGHT + 10);
    $("#rows").style.paddingTop = `${first * ROW_HEIGHT}px`;
    $("#rows").replaceChildren(...visible.map((entry) => this.#row(entry)));
  }

  /** Keep a row in view on either side of the cursor, as far as there is room. */
  #scrollToCursor() {
    const [top, list] = [this.#cursor * ROW_HEIGHT, this.#list];
    const room = Math.max(0, Math.min(ROW_HEIGHT, (list.clientHeight - ROW_HEIGHT) / 2));
    list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW_HEIGHT + room - list.clientHeight), top - room);
  }

  #row(entry) {
    const about = entry.names ? say("wordIn", entry.names.length) : joined(entry.kind.words, entry.where);
    const warnings = entry.flags.map((flag) => inLanguage(this.#store.flagWords[flag]));
    return el("div.row", { role: "option", ariaSelected: entry === this.#selected },
      el("div.names", {},
        chinese(entry.saving?.text ?? (entry.zh || "—")),
        el("span.english", { lang: "en" }, entry.name),
        el("span.about.quiet", {}, about)),
      this.#box.hasUnsaved(entry) && el("span.unsaved", { title: say("unsaved") }, "✎"),
      entry.derived > 0 && el("span.quiet", { title: say("derivedCount", entry.derived) }, `↳ ${entry.derived}`),
      warnings.length > 0 && el("span.flagged", { title: warnings.join("\n") }, "⚑"),
      confidenceBadge(entry));
  }
}
