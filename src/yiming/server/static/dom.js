// Names are only ever added as text nodes, so nothing in a file can become markup.

import { say } from "./texts.js";

export const $ = (selector) => document.querySelector(selector);

/** `el("span.quiet", {title}, ...children)`; children that are false or null are left out. */
export function el(description, properties, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export const chinese = (text) => el("span.zh", { lang: "zh-Hans" }, text);

/** Put off slow work until the editor can see what has just changed. */
export const afterPaint = (work) => requestAnimationFrame(() => setTimeout(work));

export const joined = (...facts) => facts.filter(Boolean).join(" · ");

export function confidenceBadge(entry) {
  if (entry.saving) return el("span.badge", { title: say("saving") }, "…");
  if (entry.approved) return el("span.badge.approved", { title: say("approved") }, "✓");
  const level = entry.confidence < 0.4 ? "low" : entry.confidence < 0.75 ? "middle" : "high";
  return el(`span.badge.${level}`, { title: say("confidence") }, `${Math.round(entry.confidence * 100)}%`);
}

/** Give a section its content, and hide it if there is none. */
export function fill(section, children) {
  $(section).hidden = !children.length;
  $(`${section} > div`).replaceChildren(...children);
}
