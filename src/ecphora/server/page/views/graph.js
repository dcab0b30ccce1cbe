// Graph: the neighbourhood of a thing, opened a click at a time, or the path between two things.

import { addressOf, navigate, replaceAddress } from "../address.js";
import { call } from "../api.js";
import { html, svg } from "../dom.js";
import { truncate } from "../format.js";
import { emptyState, form, heading, section, trail } from "../parts.js";
import { region } from "../regions.js";
import { CHILDREN_PER_PAGE, Subgraph, layOut } from "./tree.js";

const MAX_OPEN_NODES = 20;
const MAX_LABEL_CHARS = 160;

export function graphView(query) {
  const [start, end] = [query.get("q"), query.get("to")];
  const field = (label, value) =>
    html("input", { type: "search", value, placeholder: label, "aria-label": label });
  const [from, until] = [field("A name, a day or a few words", start), field("Path to…", end)];
  from.autofocus = !start;
  const submit = () => navigate("graph", { q: from.value.trim(), to: until.value.trim() });
  return [
    heading("Graph", "What a thing is linked to, or the path from one thing to another."),
    form("fields", submit, from, until, html("button.primary", "Show")),
    !start && region(startingPoints),
    start && end && region(() => path(start, end)),
    start && !end && neighbourhood(start, query.getAll("open").slice(0, MAX_OPEN_NODES)),
  ];
}

async function startingPoints() {
  const memories = await call("list", { limit: 8 });
  if (!memories.length) return emptyState("Nothing to draw yet", "Links are read from memories.");
  const row = ({ id, text }) => {
    const target = { href: addressOf("graph", { q: id }), "data-item": true };
    return html("li", html("a.said", target, truncate(text, MAX_LABEL_CHARS)));
  };
  return section("Or start from a recent memory", "", html("ul.rows", memories.map(row)));
}

async function path(start, end) {
  const chain = await call("path", { start, end });
  if (!chain) return emptyState("No path is known", "No chain of memories joins these two.");
  return section("Path", "", html("div.card", trail(chain)));
}

function neighbourhood(cue, opened) {
  const state = { open: new Set(opened), childLimits: new Map(), chosen: null };
  const choose = async (item) => {
    if (item.hidden) {
      // The "N more" button was clicked.
      const limit = state.childLimits.get(item.parent.id) ?? CHILDREN_PER_PAGE;
      state.childLimits.set(item.parent.id, limit + CHILDREN_PER_PAGE);
    } else {
      const wasChosen = state.chosen === item.id;
      state.chosen = item.id;
      if (wasChosen && state.open.has(item.id)) state.open.delete(item.id);
      else if (item.parent) state.open.add(item.id);
      state.open = new Set([...state.open].slice(-MAX_OPEN_NODES));
      replaceAddress({ q: cue, open: [...state.open] });
    }
    await drawing.reload();
    drawing.querySelector(".fresh")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const about = html("div.about");
  const drawing = region(async () => {
    const subgraph = await Subgraph.around(cue, state.open);
    if (!subgraph) {
      about.replaceChildren();
      return emptyState("Nothing known", "No memory mentions this. Try a name that one uses.");
    }
    const tree = layOut(subgraph, state, matchMedia("(max-width: 760px)").matches);
    const chosen = tree.items.find((item) => item.id === state.chosen) ?? tree.items[0];
    about.replaceChildren(...describe(chosen, subgraph.isPartial));
    return draw(tree, chosen, choose);
  }, "div.canvas");
  return html("div", drawing, about);
}

function draw({ items, branches, crossLinks, width, height }, chosen, choose) {
  const size = { width: `${width}px`, height: `${height}px` };
  const line = (kind) => (edge) => {
    const isHighlighted = chosen.parent && edge.ends.includes(chosen);
    return svg(`path.${kind}`, { d: edge.pathData, class: isHighlighted && "lit" });
  };
  const lines = [crossLinks.map(line("crossing")), branches.map(line("branch"))];
  const node = (item) => {
    const text = item.hidden ? `${item.hidden} more` : truncate(item.node.text, MAX_LABEL_CHARS);
    const attributes = {
      type: "button",
      "data-item": true,
      "aria-expanded": !item.hidden && String(item.isOpen),
      "aria-current": item === chosen && "true",
      onclick: () => choose(item),
    };
    const box = { left: `${item.x}px`, top: `${item.y}px`, width: `${item.width}px` };
    return html(
      `div.node.${item.node?.kind ?? "more"}`,
      { style: box, class: chosen.parent && item.parent === chosen && "fresh" },
      item.words && html("span.kind", { class: item.isPlain && "plain" }, item.words),
      html("button", attributes, html("span", { dir: "auto" }, text)),
    );
  };
  return html("div.tree", { style: size }, svg("svg", { width, height }, lines), items.map(node));
}

function describe({ node, parent }, isPartial) {
  const hint = "Click a node to open it, and again to close it.";
  const more = isPartial ? " Only the latest memories of a busy name are drawn." : "";
  const linkButton = (label, href) => html("a.button", { href }, label);
  return [
    html("div", html("p.said", truncate(node.text, 300)), html("p.remark", hint + more)),
    html(
      "div.actions",
      node.kind === "memory" && linkButton("Open memory", addressOf("memory", { id: node.id })),
      node.kind !== "memory" && linkButton("Ask about it", addressOf("ask", { q: node.text })),
      parent && linkButton("Start from here", addressOf("graph", { q: node.id })),
    ),
  ];
}
