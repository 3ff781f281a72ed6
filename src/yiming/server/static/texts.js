// Everything that the page says, in English and in Chinese. The browser's languages choose.

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Each entry is a pair of texts, or a function that gives one. */
const TEXTS = {
  title: ["Yiming review", "译名审校"],
  otherLanguage: ["中文", "English"],
  loading: ["Loading…", "正在加载…"],
  close: ["Close", "关闭"],
  done: ["Done", "确定"],
  undo: ["Undo", "撤销"],
  restore: ["Restore", "恢复"],
  history: ["History", "历史"],
  export: ["Export", "导出"],
  keys: ["Keys", "快捷键"],
  yourName: ["Your name", "您的姓名"],
  namingHint: ["The history shows it beside your decisions.", "历史记录会用它标明您所作的决定。"],
  tally: (done, all) => [`${number(done)} of ${number(all)} approved`, `已审定 ${number(done)} / ${number(all)}`],
  tallyInView: (done, all) => [`${number(done)} of ${number(all)} in view approved`, `视图内已审定 ${number(done)} / ${number(all)}`],
  tallyPrinted: (done, all) => [`${number(done)} of ${number(all)} printed approved`, `图上注记已审定 ${number(done)} / ${number(all)}`],

  queuePane: ["Queue", "队列"],
  filtersPane: ["Filters", "筛选"],
  mapPane: ["Map", "地图"],
  search: ["Search", "搜索"],
  searchHint: ["Search name, pinyin or id", "搜索英文、中文、拼音或编号"],
  toReview: ["To review", "待审"],
  words: ["Words", "共用词"],
  approved: ["Approved", "已审定"],
  all: ["All", "全部"],
  area: ["Area", "范围"],
  wholeFile: ["Whole file", "整个文件"],
  inView: ["In the map’s view", "当前地图视图"],
  printedOn: (page) => (page ? [`Printed on ${page}`, `${page} 图上注记`] : ["Printed on the sheet", "成图上的注记"]),
  order: ["Order", "排序"],
  harmOrder: ["Most at stake", "最要紧的在前"],
  doubtOrder: ["Most doubtful", "最可疑的在前"],
  derivedOrder: ["Most derived", "派生最多的在前"],
  nameOrder: ["A to Z", "按字母顺序"],
  kind: ["Kind", "类别"],
  groups: ["Groups", "大类"],
  kinds: ["Kinds", "小类"],
  source: ["Source", "来源"],
  flag: ["Warning", "提示"],
  nameCount: (count) => [counted(count, "name"), `${number(count)} 个地名`],
  wordCount: (count) => [`${counted(count, "word")} that several names share`, `${number(count)} 个共用词`],
  nothingMatches: ["Nothing matches these filters.", "没有符合条件的条目。"],

  chineseName: ["Chinese name", "中文译名"],
  approve: ["Approve", "审定"],
  save: ["Save", "保存"],
  next: ["Next", "下一个"],
  skip: ["Skip", "跳过"],
  revert: ["Revert", "还原"],
  confidence: ["The chance that this is right", "译名正确的可能性"],
  saving: ["Saving…", "正在保存…"],
  unsaved: ["Typed, not saved", "已输入，尚未保存"],
  pieces: (count) => [`${number(count)} pieces`, `共 ${number(count)} 段`],
  wordIn: (count) => [`A word in ${counted(count, "name")}`, `${number(count)} 个地名中的词`],
  alsoNamesakes: (count) => [`Also for its ${counted(count, "namesake")}`, `同时用于 ${number(count)} 个同名同类地名`],
  alternatives: ["Alternatives", "备选译名"],
  namedAfter: ["Named after", "得名于"],
  metres: (metres) => [`${metres} m away`, `相距 ${metres} 米`],
  kilometres: (kilometres) => [`${kilometres} km away`, `相距 ${kilometres} 公里`],
  lends: (what, part) => [`lends ${what} “${part}”`, `借用${what}“${part}”`],
  reject: ["Not named after it", "并非得名于此"],
  derivedCount: (count) => [counted(count, "derived name"), `${number(count)} 个派生地名`],
  namesWithWord: (count) => [`${counted(count, "name")} with this word`, `含此词的 ${number(count)} 个地名`],
  willChange: (count) => [`${counted(count, "name")} will change`, `${number(count)} 个译名将随之改变`],
  stays: ["approved, stays", "已审定，不变"],
  more: (count) => [`Show ${number(count)} more`, `显示其余 ${number(count)} 个`],
  sharedWords: ["Words shared with other names", "与其他地名共用的词"],
  mapLabel: ["Label on maps", "地图注记"],
  automaticLabel: ["If there is room", "自动"],
  pinnedLabel: ["Always", "总是显示"],
  hiddenLabel: ["Never", "不显示"],

  named: ({ name, zh }) => [`${name} → ${zh}`, `${name} → ${zh}`],
  namedEverywhere: ({ name, zh }) => [`${name} → ${zh}, for every namesake`, `${name} → ${zh}（所有同名地名）`],
  worded: ({ name, zh }) => [`${name} → ${zh}, in every name`, `${name} → ${zh}（所有含此词的地名）`],
  linked: ({ name, origin }) => [`${name} is named after ${origin}`, `${name} 得名于 ${origin}`],
  unlinked: ({ name, origin }) => [`${name} is not named after ${origin}`, `${name} 并非得名于 ${origin}`],
  pinned: ({ name }) => [`${name} is always labelled`, `总是显示 ${name} 的注记`],
  hidden: ({ name }) => [`${name} is never labelled`, `不显示 ${name} 的注记`],
  automatic: ({ name }) => [`${name} is labelled if there is room`, `自动决定是否显示 ${name} 的注记`],
  imported: ({ count }) => [`${counted(count, "decision")} imported`, `导入了 ${number(count)} 项决定`],
  noDecisions: ["No decisions yet.", "尚无任何决定。"],
  undoneBy: (editor) => [`undone by ${editor}`, `已由 ${editor} 撤销`],
  saved: (what) => [`Saved: ${what}`, `已保存：${what}`],
  followed: (count) => [`; ${counted(count, "other name")} followed`, `；另有 ${number(count)} 个译名随之改变`],
  undone: (what) => [`Undone: ${what}`, `已撤销：${what}`],
  notSaved: (what, why) => [`Not saved: ${what}. ${why}`, `未保存：${what}。${why}`],
  notUndone: (what, why) => [`Not undone: ${what}. ${why}`, `未撤销：${what}。${why}`],
  goToIt: ["Go to it", "前往"],

  tooSoon: ["This has only just appeared. Look at it, and press again.", "此条刚刚显示。请看过之后再按一次。"],
  emptyName: ["Type a name first.", "请先输入译名。"],
  changedTo: (zh) => [`This has changed since you came to it. It now reads ${zh}.`, `此条已有变动，现为“${zh}”。`],
  replaceChanged: (zh) => [`It was changed to ${zh} while you were typing. Save yours in its place?`, `您输入期间，此条已改为“${zh}”。要用您的译名取代它吗？`],
  strayText: (text) => [`“${text}” is not Chinese, and the English name does not have it. Was the input method off?`, `“${text}”不是汉字，英文原名中也没有。是否忘了切换输入法？`],
  noChinese: ["This has no Chinese characters. Was the input method off?", "其中没有汉字。是否忘了切换输入法？"],
  keepEditing: ["Keep editing", "继续编辑"],
  saveAnyway: ["Save it as it is", "照此保存"],

  noAnswer: ["The server does not answer. Start yiming review again, and carry on here.", "服务器没有响应。请重新运行 yiming review，然后在此继续。"],
  signedOut: ["You were signed out. Reload the page.", "登录已失效，请刷新页面。"],
  conflict: ["It was changed elsewhere meanwhile.", "此条刚刚在别处被修改。"],
  outdated: ["The server now has another file or other decisions. Reload the page.", "服务器上的文件或决定记录已更换，请刷新页面。"],
  refused: (detail) => [`The server says: ${detail}.`, `服务器未能处理：${detail}。`],

  exportFile: ["The whole file, with every decision", "整个文件（含全部决定）"],
  exportApproved: ["Approved names", "已审定的译名"],
  exportQueue: ["The queue, to edit in a spreadsheet", "审校队列（可在电子表格中编辑）"],
  glossary: ["Glossary", "术语表"],
  trainingPairs: ["Training pairs", "训练语料"],
  importHint: ["Take it back with yiming glossary import.", "编辑后用 yiming glossary import 导回。"],

  typingHelp: ["Whatever you type goes into the name box. On a Mac, Alt is Option.", "键入的文字一律进入译名框。Mac 上的 Alt 即 Option 键。"],
  enterHelp: ["Approve what is shown, and go on", "审定当前译名，转到下一条"],
  arrowsHelp: ["Next and previous name; what you typed is kept", "下一条、上一条；已输入的内容会保留"],
  escapeHelp: ["Drop what you typed or picked", "放弃已输入或选中的译名"],
  pickHelp: ["Pick an alternative", "选用备选译名"],
  namesakesHelp: ["Decide for the namesakes too", "同时用于同名地名"],
  wordHelp: ["Go to the shared word", "前往共用词"],
  originHelp: ["Go to what it is named after", "前往得名来源"],
  rejectHelp: ["Say that it is not named after that", "否定得名来源"],
  undoHelp: ["Undo your last decision", "撤销您的上一个决定"],
  historyHelp: ["Open the history", "查看历史"],
  searchHelp: ["Search", "搜索"],
};

const LANGUAGE_KEY = "yiming-language";
const preferred = [localStorage.getItem(LANGUAGE_KEY), ...navigator.languages].find((tag) => /^(zh|en)\b/.test(tag));
export const isChinese = Boolean(preferred?.startsWith("zh"));

/** The reader's half of a pair of texts, as the server sends them too. */
export const inLanguage = (pair) => pair?.[Number(isChinese)];

export function say(key, ...values) {
  const entry = TEXTS[key];
  return inLanguage(Array.isArray(entry) ? entry : entry(...values));
}

/** Fill in the texts that the HTML names. */
export function translatePage() {
  document.documentElement.lang = isChinese ? "zh-Hans" : "en";
  document.title += ` · ${say("title")}`;
  for (const [attribute, property] of Object.entries({ text: "textContent", label: "ariaLabel", placeholder: "placeholder" })) {
    for (const each of document.querySelectorAll(`[data-${attribute}]`)) each[property] = say(each.dataset[attribute]);
  }
  for (const each of document.querySelectorAll("[data-page]")) each.textContent = say("printedOn", each.dataset.page);
}

export function switchLanguage() {
  localStorage.setItem(LANGUAGE_KEY, isChinese ? "en" : "zh");
  location.reload();
}
