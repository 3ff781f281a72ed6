// The review as the server has it, and every request to the server.
//
// An "entry" is what the editor decides on: an item, which is one feature, or a word that several
// items share. Only a word has `names`, the numbers of those items.

import { inLanguage, say } from "./texts.js";

const BROWSER_KEY = "yiming-browser";
const REASONS = { 401: "signedOut", 409: "conflict", 412: "outdated" };

export const randomName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** A failure that the editor can be told of, in the page's language. */
export class RequestError extends Error {}

export class Store {
  /** Called with the entries that changed, and the server's reply. */
  onChange = () => {};
  /** The latest decision in force that was made in this browser, or null. */
  lastOwn = null;
  sourceWords = {};
  flagWords = {};
  #words = new Map();
  #fingerprint;
  #revision;
  #saves = 0;

  constructor(queue) {
    if (!localStorage.getItem(BROWSER_KEY)) localStorage.setItem(BROWSER_KEY, randomName());
    this.browser = localStorage.getItem(BROWSER_KEY);
    this.#fingerprint = queue.fingerprint;
    this.#revision = queue.revision;
    this.itemOfRow = queue.itemOfRow;
    const kinds = queue.kinds.values.map(({ words, group }) => ({ words: inLanguage(words), group: inLanguage(group) }));
    this.items = this.#itemsOf(queue);
    this.items.forEach((item, number) => {
      item.row = queue.rowOfItem[number];
      item.prominence = queue.prominence[number];
      item.kind = kinds[queue.kinds.rows[number]];
      item.label = queue.labelOfRow[item.row] ?? "automatic";
    });
  }

  /** A name for an entry that still means it after a reload. */
  keyOf(entry) {
    return `${this.#fingerprint} ${entry.names ? `word ${entry.name}` : entry.number}`;
  }

  /** The path of the requests about an entry, or of one of its actions. */
  pathOf(entry, action = "") {
    return entry.names ? `word${action}?text=${encodeURIComponent(entry.name)}` : `items/${entry.number}${action}`;
  }

  /** The one object that stands for this word, brought up to date. */
  word(summary) {
    if (!this.#words.has(summary.name)) this.#words.set(summary.name, { flags: [] });
    return Object.assign(this.#words.get(summary.name), summary);
  }

  /**
   * Take an item's state from its detail, and say if it differs. No change announces that when the
   * server was started again with other drafts.
   */
  recheck(item, detail) {
    if (detail.revision !== this.#revision || this.#saves) return false;
    const { version } = item;
    return Object.assign(item, this.#itemsOf(detail)[0]).version !== version;
  }

  ask(path, body) {
    const caller = new URLSearchParams({ fingerprint: this.#fingerprint, after: this.#revision, browser: this.browser });
    return request(`api/${path}${path.includes("?") ? "&" : "?"}${caller}`, body);
  }

  /** Send a decision, which is on disk when this returns the items that it renamed. */
  async save(path, body, onSaved) {
    this.#saves += 1;
    try {
      return this.#apply(await this.ask(path, body), onSaved);
    } finally {
      this.#saves -= 1;
    }
  }

  /** Fetch what other editors and programs have decided. */
  async catchUp() {
    const changes = await this.ask("changes");
    // This reply may show a decision of our own whose reply is still on its way, as another's.
    if (!this.#saves) this.#apply(changes);
  }

  #apply(changes, onApplied = () => {}) {
    if (changes.revision < this.#revision) return [];
    const isNews = changes.revision > this.#revision;
    this.#revision = changes.revision;
    this.lastOwn = changes.lastOwn;
    const fresh = isNews ? this.#itemsOf(changes) : [];
    const renamed = fresh.filter((item) => item.zh !== this.items[item.number].zh);
    const items = fresh.map((item) => Object.assign(this.items[item.number], item));
    for (const item of items) item.label = changes.labelOfRow[item.row];
    const words = isNews ? changes.words.map((summary) => this.word(summary)) : [];
    onApplied();
    this.onChange([...items, ...words], changes);
    return renamed;
  }

  #itemsOf({ fields, items, sourceWords, flagWords }) {
    Object.assign(this.sourceWords, sourceWords);
    Object.assign(this.flagWords, flagWords);
    return items.map((values) => {
      const item = {};
      fields.forEach((field, index) => (item[field] = values[index]));
      return item;
    });
  }
}

export async function request(url, body) {
  const options = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(url, options);
    reply = await response.json();
  } catch {
    throw Object.assign(new RequestError(say("noAnswer")), { isUnanswered: true });
  }
  if (response.ok) return reply;
  throw new RequestError(response.status in REASONS ? say(REASONS[response.status]) : say("refused", reply.detail));
}
