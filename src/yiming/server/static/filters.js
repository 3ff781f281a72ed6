// Which entries the queue lists and in what order, and how much of the chosen area is approved.

import { $, el } from "./dom.js";
import { inLanguage, isChinese, say } from "./texts.js";

const byName = new Intl.Collator("en", { numeric: true }).compare;
const byWording = new Intl.Collator(isChinese ? "zh" : "en").compare;
const reach = (entry) => entry.names?.length ?? entry.derived;
const ORDERS = {
  harm: (a, b) => a.approved - b.approved || b.harm - a.harm || a.confidence - b.confidence,
  // Among names of one percentage an origin comes first, since mending it may mend the others.
  doubt: (a, b) => Math.round(a.confidence * 100) - Math.round(b.confidence * 100) || reach(b) - reach(a),
  derived: (a, b) => reach(b) - reach(a) || a.confidence - b.confidence,
  name: (a, b) => byName(a.name, b.name),
};

export class Filters {
  #store;
  #finder;
  #map;
  #controls = $("#filters").elements;
  #words;
  /** The numbers of the items in the view or on the sheet; undefined for the whole file. */
  #area;
  #areaChosen = "";

  constructor(store, finder, map) {
    this.#store = store;
    this.#finder = finder;
    this.#map = map;
    this.#offerKinds();
    this.offerSourcesAndFlags();
  }

  get followsView() {
    return this.#controls.area.value === "view";
  }

  get followsSheet() {
    return this.#controls.area.value.startsWith("sheet");
  }

  /** Have the next `entries` find again what is in the view or on the sheet. */
  forgetArea() {
    this.#areaChosen = undefined;
  }

  /** Have the next `entries` fetch the words again, since decisions may have changed them. */
  forgetWords() {
    this.#words = undefined;
  }

  /** The entries that pass. A search looks among approved and unapproved names alike. */
  async entries() {
    const { text, tab, kind, source, flag, order } = Object.fromEntries(new FormData($("#filters")));
    await this.#findArea();
    const [area, isSearch, items] = [this.#area, Boolean(text.trim()), this.#store.items];
    const passes = (item) =>
      (!area || area.has(item.number)) &&
      (!kind || kind === `group ${item.kind.group}` || kind === `kind ${item.kind.words}`) &&
      (!source || item.source === source) &&
      (!flag || item.flags.includes(flag));
    $("#filters").classList.toggle("searching", isSearch && tab !== "words");
    if (tab === "words") {
      this.#words ??= (await this.#store.ask("words")).map((summary) => this.#store.word(summary));
      const words = this.#words.filter((word) => word.names.some((number) => passes(items[number])));
      return isSearch ? this.#finder.find(text, words) : words.sort(ORDERS[order]);
    }
    if (isSearch) return (await this.#finder.find(text)).filter(passes);
    const hasStatus = (item) => tab === "all" || item.approved === (tab === "approved");
    return items.filter((item) => hasStatus(item) && passes(item)).sort(ORDERS[order]);
  }

  describe(entries) {
    return say(this.#controls.tab.value === "words" ? "wordCount" : "nameCount", entries.length);
  }

  /** Show how much of the area is approved, and return whether all of it is. */
  showProgress() {
    const { items } = this.#store;
    const inArea = this.#area ? [...this.#area].map((number) => items[number]) : items;
    const approved = inArea.reduce((count, item) => count + item.approved, 0);
    const tally = !this.#area ? "tally" : this.followsView ? "tallyInView" : "tallyPrinted";
    Object.assign($("#progress"), { max: inArea.length || 1, value: approved });
    $("#tally").textContent = say(tally, approved, inArea.length);
    return approved === inArea.length;
  }

  /** List the sources and flags that items have now. A list is left alone unless that has changed. */
  offerSourcesAndFlags() {
    const { items, sourceWords, flagWords } = this.#store;
    const present = { source: new Set(), flag: new Set() };
    for (const item of items) {
      present.source.add(item.source);
      for (const flag of item.flags) present.flag.add(flag);
    }
    for (const [name, words] of [["source", sourceWords], ["flag", flagWords]]) {
      const [select, chosen] = [this.#controls[name], this.#controls[name].value];
      const codes = [...new Set(["", chosen, ...present[name]])].sort();
      if (String(codes) === String([...select.options].map((option) => option.value)) && select.length) continue;
      select.replaceChildren(...codes.map((code) => new Option(inLanguage(words[code]) ?? say(name), code, false, code === chosen)));
    }
  }

  #offerKinds() {
    const kinds = [...new Set(this.#store.items.map((item) => item.kind))];
    const options = (label, prefix, texts) => el("optgroup", { label: say(label) },
      ...[...new Set(texts)].filter(Boolean).sort(byWording).map((text) => new Option(text, `${prefix} ${text}`)));
    this.#controls.kind.append(
      new Option(say("kind"), ""),
      options("groups", "group", kinds.map((kind) => kind.group)),
      options("kinds", "kind", kinds.map((kind) => kind.words)));
  }

  async #findArea() {
    const { value, selectedOptions: [option] } = this.#controls.area;
    if (value === this.#areaChosen) return;
    let numbers;
    if (this.followsView) numbers = this.#map.rowsInView().map((row) => this.#store.itemOfRow[row]).filter(Number.isInteger);
    else if (value) numbers = await this.#store.ask(`printed?page=${encodeURIComponent(option.dataset.page)}`);
    if (value === this.#controls.area.value) [this.#area, this.#areaChosen] = [numbers && new Set(numbers), value];
  }
}
