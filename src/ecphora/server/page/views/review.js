// Review: conflicts to settle, what was captured without being asked for, and what was forgotten.

import { access, call } from "../api.js";
import { html } from "../dom.js";
import { clipped, memoriesCounted } from "../format.js";
import { button, byline, empty, heading, memoryLink, section } from "../parts.js";
import { change, paged, region } from "../regions.js";

const CONFLICTS = 10;
const PAGE = 25;

export function reviewView() {
  const captured = checklist({
    filter: { tags: ["captured"] },
    verb: { label: "Forget", operation: "forget", opposite: "restore", done: "Forgot" },
    otherwise: empty("Nothing was captured", "Hooks note what seems to matter as an agent works."),
  });
  const forgotten = checklist({
    filter: { forgotten: true },
    verb: { label: "Restore", operation: "restore", opposite: "forget", done: "Restored" },
    otherwise: html("p.remark", "Nothing has been forgotten."),
  });
  return [
    heading("Review", "What could use a person’s judgement."),
    section("Conflicts", "What you don’t keep moves into history.", region(conflicts)),
    section("Captured", "Kept without being asked for.", captured),
    section("Forgotten", "Hidden from recall, but not erased.", forgotten),
  ];
}

async function conflicts() {
  const pairs = await call("conflicts", { limit: CONFLICTS + 1 });
  if (!pairs.length) return empty("No conflicts", "No two memories seem to disagree.");
  const more = pairs.length > CONFLICTS && html("p.remark", "More follow as you settle these.");
  return [pairs.slice(0, CONFLICTS).map(conflict), more];
}

function conflict({ newer, older }) {
  const keep = (label, kept, done) => {
    const settle = () => call("settle", { first: newer.id, second: older.id, keep: kept });
    return access.write && button(label, () => change(settle, { done }));
  };
  const side = (age, memory, other) =>
    html(
      "div.side",
      html("span.kind", age),
      memoryLink(memory, memory.text, (text) => differing(text, other.text)),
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
function differing(text, other) {
  const words = (each) => each.split(/([\p{L}\p{N}]+)/u);
  const shared = new Set(words(other.toLowerCase()));
  const isNew = (part, place) => place % 2 && !shared.has(part.toLowerCase());
  const parts = words(text);
  const wordCount = (parts.length - 1) / 2;
  if (parts.filter(isNew).length > wordCount / 2) return text;
  return parts.map((part, place) => (isNew(part, place) ? html("mark", part) : part));
}

/** Memories with boxes to tick, and a button that acts on the ticked ones of the page. */
function checklist({ filter, verb, otherwise }) {
  const ticked = new Set();
  const draw = (memories) => {
    if (!memories.length) return otherwise.cloneNode(true);
    const ids = memories.map((memory) => memory.id);
    const chosen = () => ids.filter((id) => ticked.has(id));
    const boxes = memories.map(({ id, text }) => tickBox([id], `Select: ${clipped(text, 60)}`));
    const all = tickBox(ids, "Select all");
    const act = button(`${verb.label} selected`, () => apply(verb, chosen(), ticked));

    function tickBox(own, label) {
      const onchange = ({ target }) => {
        for (const id of own) target.checked ? ticked.add(id) : ticked.delete(id);
        showTicks();
      };
      return html("input", { type: "checkbox", "aria-label": label, onchange });
    }
    function showTicks() {
      boxes.forEach((box, place) => (box.checked = ticked.has(ids[place])));
      all.checked = chosen().length === ids.length;
      act.disabled = !chosen().length;
    }
    showTicks();
    const row = (memory, place) =>
      html("li", access.write && boxes[place], html("div", memoryLink(memory), byline(memory)));
    return [
      access.write && html("div.bulk", html("label", all, "Select all"), act),
      html("ul.rows.checklist", memories.map(row)),
    ];
  };
  return paged({ size: PAGE, load: (page) => call("list", { ...page, ...filter }), draw });
}

async function apply({ operation, opposite, done }, ids, ticked) {
  const onEach = (name) => () => Promise.all(ids.map((id) => call(name, { id })));
  const outcome = { done: `${done} ${memoriesCounted(ids.length)}.`, undo: onEach(opposite) };
  if (await change(onEach(operation), outcome)) ticked.clear();
}
