// One search for the web map and the review page: by English name in any spelling, by Chinese name
// in either script, by pinyin or its initials, and by id. The better known of two matches is first.
"use strict";

const YimingSearch = (() => {
  // What each way of matching is worth, in the units of prominence.
  const WORTH = { id: 100, whole: 10, start: 4, word: 3, words: 1, inside: 0 };
  const LONGEST_QUERY = 200;
  const PLAIN_LETTERS = { ø: "o", æ: "ae", œ: "oe", ð: "d", þ: "th", ł: "l", ß: "ss", "&": " and " };
  const HAN = /\p{Script=Han}/u;

  /** Lower case, without accents or apostrophes, and with one space for any other punctuation. */
  function fold(text) {
    const lower = text.toLowerCase();
    if (/^[a-z0-9 ]*$/.test(lower)) return lower.trim();
    return lower
      .normalize("NFKD")
      .replace(/[\p{M}'’‘`ʼʻ]/gu, "")
      .replace(/[øæœðþłß&]/g, (letter) => PLAIN_LETTERS[letter])
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim();
  }

  /** A name, and each half of a dual one: "Aoraki/Mount Cook" is also "Mount Cook". */
  const formsOf = (name) => (/[/(（／]/.test(name) ? [name, ...name.split(/[/()（）／]/)] : [name]);

  /** Forms as the lines of one text, so that "\n" in a pattern stands for a form's start or end. */
  const lines = (forms) => `\n${forms.filter(Boolean).join("\n")}\n`;

  class Search {
    #entries;
    #tables;
    #keys = [];

    constructor(entries, tables) {
      this.#entries = entries;
      this.#tables = Object.fromEntries(
        Object.entries(tables).map(([name, table]) => [name, new Map(Object.entries(table))]),
      );
    }

    /** The entries that match a text, best first. */
    find(text, limit = Infinity) {
      const query = fold(text.slice(0, LONGEST_QUERY));
      if (!query) return [];
      const id = text.trim().toLowerCase();
      const worthOf = HAN.test(query) ? this.#chineseMatcher(query) : this.#latinMatcher(query);
      const found = [];
      this.#entries.forEach((entry, index) => {
        const keys = this.#keysOf(index);
        const worth = keys.ids.includes(id) ? WORTH.id : worthOf(keys, entry);
        if (worth >= 0) found.push([worth + (entry.prominence ?? 0), entry]);
      });
      found.sort((a, b) => b[0] - a[0]);
      return found.slice(0, limit).map(([, entry]) => entry);
    }

    /** Fold the names now, so that the first key press need not. */
    prepare() {
      this.#entries.forEach((_, index) => this.#keysOf(index));
    }

    #keysOf(index) {
      const { name, zh = "", id = "", aliases = [] } = this.#entries[index];
      if (this.#keys[index]?.zh !== zh) {
        const english = [...formsOf(name), ...aliases].map((form) => fold(form).replace(/^the /, ""));
        const chinese = formsOf(zh).map((form) => this.#simplified(form));
        const ids = [id].flat().map((each) => String(each).toLowerCase());
        this.#keys[index] = { zh, ids, english: lines(english), chinese: lines(chinese) };
      }
      return this.#keys[index];
    }

    #simplified(text) {
      const folded = /^[\u4e00-\u9fff]*$/.test(text) ? text : fold(text).replaceAll(" ", "");
      let simplified = "";
      for (const character of folded) simplified += this.#tables.simplified.get(character) ?? character;
      return simplified;
    }

    #chineseMatcher(query) {
      const sought = this.#simplified(query);
      const words = query.split(" ").map((word) => this.#simplified(word));
      return ({ chinese, english }, { locality = "" }) => {
        if (chinese.includes(`\n${sought}\n`)) return WORTH.whole;
        if (chinese.includes(`\n${sought}`)) return WORTH.start;
        if (chinese.includes(sought) || english.includes(sought)) return WORTH.word;
        if (words.length < 2 || !chinese.includes(words[0])) return -1;
        const all = chinese + english + this.#simplified(locality);
        return words.every((word) => all.includes(word)) ? WORTH.words : -1;
      };
    }

    #latinMatcher(query) {
      const typed = query.replace(/^the (?=.)/, "").split(" ");
      // A word stands for its abbreviations too, and a possessive s may be there or not.
      const words = typed.map((word) => {
        const forms = this.#tables.abbreviations.get(word) ?? [];
        return `(?:${[...forms, word.length > 3 ? word.replace(/s$/, "") : word].join("|")})s?`;
      });
      const phrase = words.join(" ?");
      const patterns = [
        [WORTH.whole, new RegExp(`\n${phrase}\n`)],
        [WORTH.start, new RegExp(`\n${phrase}`)],
        [WORTH.word, new RegExp(` ${phrase}`)],
      ];
      const anywhere = new RegExp(phrase);
      const starts = words.map((word) => new RegExp(`[\n ]${word}`));
      const joined = typed.join("");
      const acrossWords = new RegExp([...joined].join(" ?"));
      const maySpell = joined.length > 1 && this.#openingOfPinyin(joined);
      return ({ english, chinese }, { locality = "" }) => {
        if (anywhere.test(english)) {
          const worth = patterns.find(([, pattern]) => pattern.test(english))?.[0];
          if (worth) return worth;
        }
        if (starts.length > 1 && starts[0].test(english)) {
          const all = `${english} ${fold(locality)}`;
          if (starts.every((start) => start.test(all))) return WORTH.words;
        }
        const spoken = maySpell && maySpell.test(chinese) ? this.#pinyinWorth(chinese, joined) : -1;
        return spoken < 0 && acrossWords.test(english) ? WORTH.inside : spoken;
      };
    }

    /** A quick test that spares most names the slow one: a character that the letters may start with. */
    #openingOfPinyin(typed) {
      const having = (fits) => [...this.#tables.pinyin].filter(([, syllables]) => syllables.some(fits)).map(([character]) => character).join("");
      const spelled = having((syllable) => syllable.startsWith(typed.slice(0, syllable.length)));
      const [first, second] = [0, 1].map((n) => having((syllable) => syllable[0] === typed[n]));
      return new RegExp(`[${spelled}${typed[0]}]|\n[${first}][${second}${typed[1]}]`);
    }

    /** Pinyin counts for a little less than English, since many English words are pinyin too. */
    #pinyinWorth(chinese, typed) {
      let best = -1;
      for (let start = 1; start < chinese.length - 1; start++) {
        const opens = chinese[start - 1] === "\n";
        let end = this.#spelledTo(chinese, start, typed, 0, false);
        if (end > 0 && opens) return chinese[end] === "\n" ? WORTH.whole - 1 : WORTH.start - 2;
        if (end > start + 1) best = Math.max(best, WORTH.inside);
        end = opens ? this.#spelledTo(chinese, start, typed, 0, true) : -1;
        if (end > 0 && (typed.length > 2 || chinese[end] === "\n")) best = WORTH.words;
      }
      return best;
    }

    /** Where in `chinese` the typed letters end, or -1. The last syllable may be unfinished. */
    #spelledTo(chinese, at, typed, from, byInitials) {
      if (from >= typed.length) return at;
      if (at >= chinese.length) return -1;
      for (const syllable of this.#tables.pinyin.get(chinese[at]) ?? chinese[at]) {
        if (syllable[0] !== typed[from]) continue;
        const length = byInitials ? 1 : syllable.length;
        if (!byInitials && !syllable.startsWith(typed.slice(from, from + length))) continue;
        const end = this.#spelledTo(chinese, at + 1, typed, from + length, byInitials);
        if (end > 0) return end;
      }
      return -1;
    }
  }

  /**
   * `entries` have a `name` and may have `zh`, `id` (one or a list), `aliases`, `locality` and
   * `prominence`; a changed `zh` is noticed. `tables` is from yiming.maps.web.search_tables.
   */
  return { create: (entries, tables) => new Search(entries, tables) };
})();
