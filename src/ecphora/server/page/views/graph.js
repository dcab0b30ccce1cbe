// Graph: the neighbourhood of a thing, opened a click at a time, or the path between two things.

import { go, note, to } from "../address.js";
import { call } from "../api.js";
import { html, svg } from "../dom.js";
import { clipped } from "../format.js";
import { empty, form, heading, section, trail } from "../parts.js";
import { region } from "../regions.js";
import { FAN, Web, layOut } from "./tree.js";

const MOST_OPEN = 20;
const LONGEST_LABEL = 160; // characters

export function graphView(query) {
  const [start, end] = [query.get("q"), query.get("to")];
  const field = (label, value) =>
    html("input", { type: "search", value, placeholder: label, "aria-label": label });
  const [from, until] = [field("A name, a day or a few words", start), field("Path to…", end)];
  from.autofocus = !start;
  const submit = () => go("graph", { q: from.value.trim(), to: until.value.trim() });
  return [
    heading("Graph", "What a thing is linked to, or the path from one thing to another."),
    form("fields", submit, from, until, html("button.primary", "Show")),
    !start && region(startingPoints),
    start && end && region(() => path(start, end)),
    start && !end && neighbourhood(start, query.getAll("open").slice(0, MOST_OPEN)),
  ];
}

async function startingPoints() {
  const memories = await call("list", { limit: 8 });
  if (!memories.length) return empty("Nothing to draw yet", "Links are read from memories.");
  const row = ({ id, text }) => {
    const target = { href: to("graph", { q: id }), "data-item": true };
    return html("li", html("a.said", target, clipped(text, LONGEST_LABEL)));
  };
  return section("Or start from a recent memory", "", html("ul.rows", memories.map(row)));
}

async function path(start, end) {
  const chain = await call("path", { start, end });
  if (!chain) return empty("No path is known", "No chain of memories joins these two.");
  return section("Path", "", html("div.card", trail(chain)));
}

function neighbourhood(cue, opened) {
  const state = { open: new Set(opened), fans: new Map(), chosen: null };
  const choose = async (place) => {
    if (place.hidden) {
      state.fans.set(place.parent.id, (state.fans.get(place.parent.id) ?? FAN) + FAN);
    } else {
      const wasChosen = state.chosen === place.id;
      state.chosen = place.id;
      if (wasChosen && state.open.has(place.id)) state.open.delete(place.id);
      else if (place.parent) state.open.add(place.id);
      state.open = new Set([...state.open].slice(-MOST_OPEN));
      note({ q: cue, open: [...state.open] });
    }
    await drawing.reload();
    drawing.querySelector(".fresh")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const about = html("div.about");
  const drawing = region(async () => {
    const web = await Web.around(cue, state.open);
    if (!web) {
      about.replaceChildren();
      return empty("Nothing known", "No memory mentions this. Try a name that one uses.");
    }
    const tree = layOut(web, state, matchMedia("(max-width: 760px)").matches);
    const chosen = tree.places.find((place) => place.id === state.chosen) ?? tree.places[0];
    about.replaceChildren(...describe(chosen, web.isPartial));
    return draw(tree, chosen, choose);
  }, "div.canvas");
  return html("div", drawing, about);
}

function draw({ places, branches, crossings, width, height }, chosen, choose) {
  const size = { width: `${width}px`, height: `${height}px` };
  const line = (kind) => (each) => {
    const isLit = chosen.parent && each.ends.includes(chosen);
    return svg(`path.${kind}`, { d: each.outline, class: isLit && "lit" });
  };
  const lines = [crossings.map(line("crossing")), branches.map(line("branch"))];
  const node = (place) => {
    const text = place.hidden ? `${place.hidden} more` : clipped(place.node.text, LONGEST_LABEL);
    const attributes = {
      type: "button",
      "data-item": true,
      "aria-expanded": !place.hidden && String(place.isOpen),
      "aria-current": place === chosen && "true",
      onclick: () => choose(place),
    };
    const box = { left: `${place.x}px`, top: `${place.y}px`, width: `${place.width}px` };
    return html(
      `div.node.${place.node?.kind ?? "more"}`,
      { style: box, class: chosen.parent && place.parent === chosen && "fresh" },
      place.words && html("span.kind", { class: place.isPlain && "plain" }, place.words),
      html("button", attributes, html("span", { dir: "auto" }, text)),
    );
  };
  return html("div.tree", { style: size }, svg("svg", { width, height }, lines), places.map(node));
}

function describe({ node, parent }, isPartial) {
  const hint = "Click a node to open it, and again to close it.";
  const more = isPartial ? " Only the latest memories of a busy name are drawn." : "";
  const offer = (label, href) => html("a.button", { href }, label);
  return [
    html("div", html("p.said", clipped(node.text, 300)), html("p.remark", hint + more)),
    html(
      "div.actions",
      node.kind === "memory" && offer("Open memory", to("memory", { id: node.id })),
      node.kind !== "memory" && offer("Ask about it", to("ask", { q: node.text })),
      parent && offer("Start from here", to("graph", { q: node.id })),
    ),
  ];
}
