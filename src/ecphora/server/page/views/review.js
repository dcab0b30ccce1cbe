// Review: conflicts to settle, what was captured without being asked for, and what was forgotten.

import { access, call } from "../api.js";
import { html } from "../dom.js";
import { memoriesText, truncate } from "../format.js";
import { button, byline, emptyState, heading, memoryLink, section } from "../parts.js";
import { applyChange, pagedRegion, region } from "../regions.js";

const MAX_CONFLICTS = 10;
const PAGE_SIZE = 25;

export function reviewView() {
  const captured = checklist({
    filter: { tags: ["captured"] },
    verb: { label: "Forget", operation: "forget", opposite: "restore", done: "Forgot" },
    ifEmpty: emptyState(
      "Nothing was captured",
      "Hooks note what seems to matter as an agent works.",
    ),
  });
  const forgotten = checklist({
    filter: { forgotten: true },
    verb: { label: "Restore", operation: "restore", opposite: "forget", done: "Restored" },
    ifEmpty: html("p.remark", "Nothing has been forgotten."),
  });
  return [
    heading("Review", "What could use a person’s judgement."),
    section("Conflicts", "What you don’t keep moves into history.", region(conflicts)),
    section("Captured", "Kept without being asked for.", captured),
    section("Forgotten", "Hidden from recall, but not erased.", forgotten),
  ];
}

async function conflicts() {
  const pairs = await call("conflicts", { limit: MAX_CONFLICTS + 1 });
  if (!pairs.length) return emptyState("No conflicts", "No two memories seem to disagree.");
  const more = pairs.length > MAX_CONFLICTS && html("p.remark", "More follow as you settle these.");
  return [pairs.slice(0, MAX_CONFLICTS).map(conflict), more];
}

function conflict({ newer, older }) {
  const keep = (label, kept, done) => {
    const settle = () => call("settle", { first: newer.id, second: older.id, keep: kept });
    return access.write && button(label, () => applyChange(settle, { done }));
  };
  const side = (age, memory, other) =>
    html(
      "div.side",
      html("span.kind", age),
      memoryLink(memory, memory.text, (text) => highlightDifferences(text, other.text)),
      byline(memory),
      keep(`Keep the ${age}`, memory.id, `Kept the ${age}.`),
    );
  return html(
    "div.card.conflict",
    side("older", older, newer),
    side("newer", newer, older),
    access.write && html("footer", keep("Both are true", "both", "Kept both.")),
  );
}

/** The text, with a mark on each word that the other lacks, unless most of it differs. */
function highlightDifferences(text, other) {
  const words = (string) => string.split(/([\p{L}\p{N}]+)/u);
  const shared = new Set(words(other.toLowerCase()));
  // The split keeps both words and the text between them, so words are at the odd indexes.
  const isNew = (part, index) => index % 2 && !shared.has(part.toLowerCase());
  const parts = words(text);
  const wordCount = (parts.length - 1) / 2;
  if (parts.filter(isNew).length > wordCount / 2) return text;
  return parts.map((part, index) => (isNew(part, index) ? html("mark", part) : part));
}

/** Memories with boxes to tick, and a button that acts on the ticked ones of the page. */
function checklist({ filter, verb, ifEmpty }) {
  const ticked = new Set();
  const draw = (memories) => {
    if (!memories.length) return ifEmpty.cloneNode(true);
    const ids = memories.map((memory) => memory.id);
    const chosen = () => ids.filter((id) => ticked.has(id));
    const boxes = memories.map(({ id, text }) => tickBox([id], `Select: ${truncate(text, 60)}`));
    const all = tickBox(ids, "Select all");
    const act = button(`${verb.label} selected`, () => apply(verb, chosen(), ticked));

    function tickBox(boxIds, label) {
      const onchange = ({ target }) => {
        for (const id of boxIds) target.checked ? ticked.add(id) : ticked.delete(id);
        showTicks();
      };
      return html("input", { type: "checkbox", "aria-label": label, onchange });
    }
    function showTicks() {
      boxes.forEach((box, index) => (box.checked = ticked.has(ids[index])));
      all.checked = chosen().length === ids.length;
      act.disabled = !chosen().length;
    }
    showTicks();
    const row = (memory, index) =>
      html("li", access.write && boxes[index], html("div", memoryLink(memory), byline(memory)));
    return [
      access.write && html("div.bulk", html("label", all, "Select all"), act),
      html("ul.rows.checklist", memories.map(row)),
    ];
  };
  return pagedRegion({
    size: PAGE_SIZE,
    load: (page) => call("list", { ...page, ...filter }),
    draw,
  });
}

async function apply({ operation, opposite, done }, ids, ticked) {
  const runOnAll = (name) => () => Promise.all(ids.map((id) => call(name, { id })));
  const outcome = { done: `${done} ${memoriesText(ids.length)}.`, undo: runOnAll(opposite) };
  if (await applyChange(runOnAll(operation), outcome)) ticked.clear();
}
