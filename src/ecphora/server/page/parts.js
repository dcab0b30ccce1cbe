// The components that several views share.

import { addressOf } from "./address.js";
import { html } from "./dom.js";
import { day, linkWords, percent, truncate } from "./format.js";

const MAX_LIST_TEXT_CHARS = 420;

export function button(label, onclick, style = "plain") {
  return html(`button.${style}`, { type: "button", onclick }, label);
}

export function heading(title, purpose) {
  return html("header.heading", html("h1", title), purpose && html("p", purpose));
}

export function section(title, remark, ...contents) {
  const top = html("header", html("h2", title), remark && html("p", remark));
  return html("section", { "aria-label": title }, top, contents);
}

/** A sentence, with each part in `backticks` turned into a <code> element. */
export function withCode(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? html("code", part) : part));
}

export function emptyState(title, advice) {
  return html("div.empty", html("strong", title), advice && html("p", withCode(advice)));
}

export function errorBox(error, retry) {
  const box = emptyState(error.status === 404 ? "Not found" : "That didn’t work", error.message);
  box.classList.add("problem");
  box.setAttribute("role", "alert");
  if (retry && error.status !== 404) box.append(button("Try again", retry));
  return box;
}

export const badge = (text, tone = "plain") => html(`span.badge.${tone}`, text);

function badges(memory) {
  return [
    memory.status !== "current" && badge(memory.status, "warn"),
    memory.pinned && badge("pinned", "good"),
    memory.doubted_by.length && badge("doubted", "warn"),
    memory.kind === "pattern" && badge("pattern"),
    memory.voice === "quotation" && badge("quotation"),
    memory.origin && badge(`shared by ${memory.origin}`),
  ];
}

export function byline(memory, when = day(memory.at)) {
  const sourceName = memory.source?.split(/[/\\]/).findLast(Boolean);
  const isFromFile = memory.voice === "document" && memory.who && sourceName;
  const speaker = isFromFile ? `${memory.who}, in ${sourceName}` : (memory.who ?? sourceName);
  return html(
    "div.byline",
    speaker && html("bdi.who", { title: memory.source }, truncate(speaker, 60)),
    html("time", { datetime: memory.at }, when),
    badges(memory),
  );
}

/** A link to a memory's page. `mark` can highlight words in its text. */
export function memoryLink(memory, text = memory.text, mark = (plain) => plain) {
  const attributes = {
    href: addressOf("memory", { id: memory.id }),
    dir: "auto",
    "data-item": true,
  };
  return html("a.said", attributes, mark(truncate(text, MAX_LIST_TEXT_CHARS)));
}

export function memoryList(memories, when = day) {
  const row = (memory) =>
    html("li", { class: memory.status }, memoryLink(memory), byline(memory, when(memory.at)));
  return html("ul.rows", memories.map(row));
}

export function meter(share) {
  const label = { role: "img", "aria-label": percent(share) };
  return html("span.meter", label, html("i", { style: { width: percent(share) } }));
}

/** A chain as steps on a line, each with the link that led to it and the memory that says so. */
export function trail(chain) {
  const step = ({ text, link, reverse, memory, origin }) =>
    html(
      "li",
      link && html("span.kind", linkWords(link, reverse)),
      memory ? memoryLink(memory, text) : html("span.said", truncate(text, MAX_LIST_TEXT_CHARS)),
      memory && byline(memory),
      origin === "model" && badge("inferred by a model"),
    );
  return html("ol.trail", chain.steps.map(step));
}

/** Shows a modal dialog, and resolves to the value of the button that closed it. */
export function showDialog(title, contents, choices) {
  const choice = ([value, label, style]) => button(label, () => dialog.close(value), style);
  const buttons = html("div.actions", choices.map(choice));
  const dialog = html("dialog", { "aria-label": title }, html("h2", title), contents, buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** A form that runs a function in place of being sent. */
export function form(selector, submit, ...contents) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return html(`form.${selector}`, { onsubmit }, contents);
}
