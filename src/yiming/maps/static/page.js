// The stand-alone page: the map with its language switch, search and details of a name.
"use strict";

(() => {
  const RESULTS_AT_ONCE = 50;
  const { element } = YimingMap;
  const byId = (id) => document.getElementById(id);
  const [box, results, card] = ["search", "results", "details"].map(byId);
  const data = JSON.parse(byId("data").textContent);
  // Half of the data is not needed for the opening view, so it is read when it is first used.
  let parsedDetails;
  const details = () => (parsedDetails ??= JSON.parse(byId("details-data").textContent));
  const map = YimingMap.create(byId("map"), data, { onSelect: (row) => show(row, false) });

  // A word joiner keeps the middle dot of 约翰·缪尔 from starting a line.
  const chinese = (tag, text) => element(tag, "", text.replaceAll("·", "\u2060·"), "zh-Hans");
  const valueAt = (column, row) => column.values[column.rows[row]];
  const inBoth = (words) => (words ? [...new Set([words[1], words[0]])].join(" ") : "");

  /** Where a row is, in English and in Chinese. */
  function locality(row) {
    const [names, phrases] = [valueAt(details().localities, row), valueAt(details().directions, row)];
    return names && phrases.map((phrase, n) => phrase.split("{}").join(names[n] || names[0]));
  }

  function button(onClick, ...content) {
    const made = Object.assign(element("button", ""), { type: "button" });
    made.append(...content);
    made.addEventListener("click", onClick);
    return made;
  }

  function factsOf(row) {
    const [originName, origin] = [details().originNames[row], details().originRows[row]];
    const link = () => button(() => show(origin, true), chinese("span", data.chinese[origin]), ` ${data.names[origin]}`);
    return {
      "类别 Kind": inBoth(valueAt(details().categories, row)),
      "位置 Where": map.absence(row) ?? inBoth(locality(row)),
      "来源 Source": inBoth(valueAt(details().sources, row)),
      "置信度 Confidence": `${details().percents[row]}%`,
      "备选 Alternatives": details().alternatives[row],
      "得名于 Named after": origin === undefined ? originName : link(),
      "提示 Notes": valueAt(details().flags, row).map(inBoth).join("；"),
    };
  }

  /** Show a row's card and mark it on the map, or with null close the card. */
  function show(row, move) {
    offer([]);
    card.hidden = row === null;
    if (row === null) return map.select(null);
    const list = element("dl", "", "", "zh-Hans");
    for (const [term, value] of Object.entries(factsOf(row)).filter(([, value]) => value)) {
      list.append(element("dt", "", term));
      list.appendChild(element("dd", "")).append(value);
    }
    const close = Object.assign(button(() => show(null), "×"), { id: "close", ariaLabel: "关闭 Close" });
    card.replaceChildren(close, chinese("h2", data.chinese[row]), element("p", "", data.names[row]), list);
    map.select(row, details().originRows[row] ?? null, { move });
  }

  /** One entry for each feature, which is found by the id or other name of any of its rows. */
  function searchEntries() {
    const entries = new Map();
    data.features.forEach((row, member) => {
      if (!entries.has(row)) {
        entries.set(row, {
          row,
          name: data.names[row],
          zh: data.chinese[row],
          prominence: data.lastZoom - data.zooms[row] - (map.absence(row) ? 5 : 0),
          id: [],
          aliases: [],
          get locality() {
            return valueAt(details().localities, row)?.join(" ");
          },
        });
      }
      entries.get(row).id.push(details().ids[member]);
      if (member in details().aliases) entries.get(row).aliases.push(...details().aliases[member]);
    });
    return [...entries.values()];
  }

  let search;
  const searcher = () => (search ??= YimingSearch.create(searchEntries(), details().search));

  function option({ row }) {
    const [kind, where] = [valueAt(details().categories, row), locality(row)];
    const said = (n) => [kind[n], where?.[n]].filter(Boolean).join(" · ");
    const made = Object.assign(element("div", ""), { id: `result-${row}`, role: "option" });
    made.appendChild(chinese("div", data.chinese[row])).append(chinese("small", said(1)));
    made.appendChild(element("div", "", data.names[row])).append(element("small", "", said(0)));
    if (map.absence(row)) made.append(chinese("em", map.absence(row)));
    made.addEventListener("click", () => {
      // On a phone, the keyboard would cover the place.
      if (matchMedia("(pointer: coarse)").matches) box.blur();
      show(row, true);
    });
    return made;
  }

  /** List the first `count` matches, with a last line that asks for more. */
  function offer(found, count = RESULTS_AT_ONCE, current = 0) {
    results.replaceChildren(...found.slice(0, count).map(option));
    if (found.length > count) {
      const left = (found.length - count).toLocaleString("en");
      const more = Object.assign(chinese("div", `另有 ${left} 条 ${left} more…`), { id: "more", role: "option" });
      results.appendChild(more).addEventListener("click", () => offer(found, 2 * count, count));
    }
    box.ariaExpanded = String(found.length > 0);
    byId("nothing").hidden = true;
    highlight(results.children[current]);
  }

  function highlight(current) {
    results.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    box.setAttribute("aria-activedescendant", current?.id ?? "");
    current?.setAttribute("aria-selected", "true");
    current?.scrollIntoView({ block: "nearest" });
  }

  function find() {
    const found = searcher().find(box.value);
    card.hidden = true;
    offer(found);
    byId("nothing").hidden = found.length > 0 || !box.value.trim();
  }

  box.addEventListener("input", find);
  box.addEventListener("focus", () => setTimeout(() => searcher().prepare()), { once: true });
  box.addEventListener("keydown", (event) => {
    // Safari ends a composition before the Enter that confirms it, and marks that key as 229.
    if (event.isComposing || event.keyCode === 229 || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    const current = results.querySelector("[aria-selected=true]");
    if (!current) find();
    else if (event.key === "Enter") current.click();
    else if (event.key === "ArrowDown") highlight(current.nextElementSibling ?? results.firstElementChild);
    else highlight(current.previousElementSibling ?? results.lastElementChild);
  });
  addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && show(null));
  for (const choice of byId("languages").children) {
    choice.addEventListener("click", () => {
      for (const other of byId("languages").children) other.ariaPressed = String(other === choice);
      map.setLanguage(choice.value);
    });
  }
})();
