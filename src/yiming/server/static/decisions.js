// Every change of data. Decisions are sent one at a time and in order, while the editor goes on.

import { $ } from "./dom.js";
import { showProblem, solved, toast } from "./messages.js";
import { randomName, RequestError } from "./store.js";
import { say } from "./texts.js";

const EDITOR_KEY = "yiming-editor";

export const editorName = () => localStorage.getItem(EDITOR_KEY) ?? document.body.dataset.editor;
export const setEditorName = (name) => localStorage.setItem(EDITOR_KEY, name.trim());
export const described = (decision) => say(decision.kind, decision);

export class Decisions {
  /** How many decisions the server has yet to confirm or refuse. */
  waiting = 0;
  #store;
  #page;
  #line = Promise.resolve();
  #failures = 0;
  /** An undo that failed. It may have reached the disk all the same, so it is the next one tried. */
  #failedUndo;
  /** For each entry, the versions that it has had through an unbroken run of our own approvals. */
  #ownVersions = new WeakMap();

  /** `page` has visit(entry), and onSettled(entry), which is called when a decision is saved or not. */
  constructor(store, page) {
    this.#store = store;
    this.#page = page;
  }

  /** Whether nobody but this editor has changed the entry since it had the version `seen`. */
  isUpToDate(entry, seen) {
    const own = this.#ownVersions.get(entry) ?? [];
    return seen === entry.version || (own.at(-1) === entry.version && own.includes(seen));
  }

  /** Until it is saved or refused, `entry.saving` has the name. */
  approve(entry, { text, everywhere, seen }, whenSaved) {
    const saving = (entry.saving = { text });
    const kind = entry.names ? "worded" : everywhere ? "namedEverywhere" : "named";
    return this.#send(entry, { kind, name: entry.name, zh: text }, async () => {
      const version = this.#versionToQuote(entry, seen);
      const own = this.#ownVersions.get(entry);
      const onSaved = () => {
        this.#ownVersions.set(entry, [...(own?.at(-1) === version ? own : [version]), entry.version]);
        whenSaved();
      };
      try {
        return await this.#save(this.#store.pathOf(entry, "/approve"), { name_zh: text, everywhere, seen: version }, onSaved);
      } finally {
        if (entry.saving === saving) delete entry.saving;
      }
    });
  }

  rejectLink(item, origin, seen) {
    return this.#send(item, { kind: "unlinked", name: item.name, origin: origin.name }, () =>
      this.#save(this.#store.pathOf(item, "/reject-link"), { origin: origin.number, seen: this.#versionToQuote(item, seen) }));
  }

  setLabel(item, state) {
    return this.#send(item, { kind: state, name: item.name }, () => this.#save(this.#store.pathOf(item, "/label"), { state }));
  }

  restore(decision) {
    return this.#send(undefined, decision, () => this.#save(`decisions/${decision.version}/restore`, {}));
  }

  /** Undo a decision, by default this browser's last. Resolves to that decision, if it was undone. */
  undo(chosen) {
    const failures = this.#failures;
    return this.#inTurn(async () => {
      const decision = chosen ?? this.#failedUndo ?? this.#store.lastOwn;
      // If the decision that the editor meant was not saved after all, the one before must stay.
      if (!decision || (!chosen && failures !== this.#failures)) return undefined;
      try {
        await this.#save(`decisions/${decision.version}/undo`, { request: `${this.#store.browser}:undo-${decision.version}` });
      } catch (error) {
        if (!chosen) this.#failedUndo = error.isUnanswered ? decision : undefined;
        await this.#failed(error, "undo", say("notUndone", described(decision), error.message));
        return undefined;
      }
      solved("undo");
      toast(say("undone", described(decision)));
      return decision;
    });
  }

  #versionToQuote(entry, seen) {
    return this.isUpToDate(entry, seen) ? entry.version : seen;
  }

  #send(entry, decision, save) {
    const what = described(decision);
    return this.#inTurn(async () => {
      try {
        const others = (await save()).filter((item) => item.number !== entry?.number).length;
        solved(entry);
        toast(say("saved", what) + (others ? say("followed", others) : ""));
      } catch (error) {
        await this.#failed(error, entry, say("notSaved", what, error.message), entry && (() => this.#page.visit(entry)));
      }
    }, entry);
  }

  async #save(path, body, onSaved) {
    const signature = { editor: editorName(), request: `${this.#store.browser}:${randomName()}` };
    const renamed = await this.#store.save(path, { ...signature, ...body }, onSaved);
    this.#failedUndo = undefined;
    return renamed;
  }

  async #failed(error, ...problem) {
    if (!(error instanceof RequestError)) throw error;
    this.#failures += 1;
    await this.#store.catchUp().catch(() => {});
    showProblem(...problem);
  }

  #inTurn(action, entry) {
    this.waiting += 1;
    $("#undo").disabled = false;
    const done = this.#line.then(action).finally(() => {
      this.waiting -= 1;
      this.#page.onSettled(entry);
    });
    this.#line = done.catch(() => {});
    return done;
  }
}
