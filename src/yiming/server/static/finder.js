// The maps' search over the items, and the localities that tell namesakes apart.
// Their data is fetched after the page has opened, since the queue can be worked without it.

import { request } from "./store.js";
import { inLanguage } from "./texts.js";

const HAN = /\p{Script=Han}/gu;

export class Finder {
  #store;
  #tables;
  #search;
  #loaded;
  #updated;
  #changed = new Set();

  constructor(store) {
    this.#store = store;
  }

  /** Give each item its `id`, `aliases`, `locality` and `where`. */
  load() {
    return (this.#loaded ??= this.#fetch().catch((error) => {
      this.#loaded = undefined;
      throw error;
    }));
  }

  /** The entries that match, best first. They are the items, unless `words` are given. */
  async find(text, words) {
    await this.load();
    if (this.#takeNewCharacters()) this.#updated = this.#updateTables();
    await this.#updated;
    if (words) return YimingSearch.create(words, this.#tables).find(text);
    return (this.#search ??= YimingSearch.create(this.#store.items, this.#tables)).find(text);
  }

  noteChanged(entries) {
    for (const entry of entries) this.#changed.add(entry);
  }

  /** Whether a correction has brought characters whose pinyin the tables lack. */
  #takeNewCharacters() {
    const { pinyin, simplified } = this.#tables;
    const characters = [...this.#changed].flatMap((entry) => entry.zh.match(HAN) ?? []);
    this.#changed.clear();
    return characters.some((character) => !(character in pinyin || character in simplified));
  }

  /** If the server is away, the old tables still find all but the new characters. */
  async #updateTables() {
    this.#tables = await this.#store.ask("search-tables").catch(() => this.#tables);
    this.#search = undefined;
  }

  async #fetch() {
    const { ids, aliases, localities, directions, tables } = await request("api/search");
    const { items, itemOfRow } = this.#store;
    const places = localities.values.map((value) => value && [value[0], items[itemOfRow[value[1]]]?.zh || value[0]]);
    items.forEach((item, number) => {
      const place = places[localities.rows[number]];
      item.id = ids[number];
      item.aliases = aliases[number];
      item.locality = place?.join(" ");
      item.where = place && inLanguage(directions.values[directions.rows[number]]).split("{}").join(inLanguage(place));
    });
    this.#tables = tables;
  }
}
