// A memory's page: all that is known about it, and the ways to correct it.

import { addressOf, navigate } from "../address.js";
import { access, call } from "../api.js";
import { html } from "../dom.js";
import { day, linkWords, moment, percent, truncate } from "../format.js";
import { button, byline, memoryLink, meter, section, showDialog } from "../parts.js";
import { applyChange, region } from "../regions.js";
import { curve } from "./curve.js";

const FEEDBACK_SOURCE = "inspector"; // who a confirmation or doubt is recorded as coming from
const MAX_LARGE_FONT_CHARS = 240; // a longer text gets a smaller font

export function memoryView(query) {
  const id = query.get("id") ?? "";
  return region(async () => {
    const [memory, history, graph] = await Promise.all([
      call("show", { id }),
      call("history", { id }),
      call("graph", { cue: id, depth: 1 }),
    ]);
    const size = memory.text.length > MAX_LARGE_FONT_CHARS && "long";
    const main = [
      section("Forgetting curve", "", curve(memory, history)),
      history.versions.length > 1 && section("Versions", "", versions(memory, history)),
      links(memory, graph),
    ];
    const side = [section("Standing", "", gauges(memory)), section("Source", "", facts(memory))];
    return [
      byline(memory, moment(memory.at)),
      html("h1.text", { dir: "auto", class: size }, memory.text),
      access.write && actions(memory, graph),
      html("div.columns", html("div", main), html("aside", side)),
    ];
  });
}

function actions(memory, graph) {
  const { id, pinned, status } = memory;
  const run = (operation, done, values = {}, opposite = null) => {
    const undo = opposite && (() => call(opposite, { id }));
    return () => applyChange(() => call(operation, { id, ...values }), { done, undo });
  };
  const giveFeedback = (signal, done) => run("feedback", done, { signal, source: FEEDBACK_SOURCE });
  const supersededBy = graph.links.find((link) => link.kind === "supersedes" && link.end === id);
  const reinstate = () =>
    applyChange(() => call("settle", { first: supersededBy.start, second: id }), {
      done: "Both now hold.",
    });
  return html(
    "div.actions",
    status === "current" && [
      button("Correct…", () => correct(memory), "primary"),
      button("Confirm", giveFeedback("confirmed", "Confirmed.")),
      button("Doubt", giveFeedback("wrong", "Marked as doubtful.")),
      pinned && button("Unpin", run("unpin", "It will fade again.")),
      !pinned && button("Pin", run("pin", "It will not fade.")),
    ],
    status === "superseded" && supersededBy && button("This still holds", reinstate),
    status === "forgotten" && button("Restore", run("restore", "Restored."), "primary"),
    status !== "forgotten" && button("Forget", run("forget", "Forgotten.", {}, "restore")),
    access.erase && button("Erase…", () => erase(memory), "danger"),
  );
}

async function correct(memory, draft = memory.text) {
  const box = html("textarea", { rows: 6, dir: "auto", "aria-label": "Corrected text" }, draft);
  const remark = html("p.remark", "The present text stays in history, as an earlier version.");
  const choices = [
    ["", "Cancel"],
    ["save", "Save", "primary"],
  ];
  const choice = await showDialog("Correct this memory", [box, remark], choices);
  if (choice !== "save" || box.value === memory.text) return;
  const save = async () => {
    navigate("memory", { id: (await call("correct", { id: memory.id, text: box.value })).id });
  };
  if (!(await applyChange(save, { done: "Corrected." }))) correct(memory, box.value);
}

async function erase({ id, text }) {
  const warning = [
    html("p.said", truncate(text, 200)),
    html(
      "p.remark",
      "This destroys it for good, with its earlier wordings and all that came of it.",
    ),
  ];
  const choices = [
    ["", "Cancel"],
    ["erase", "Erase for good", "danger"],
  ];
  if ((await showDialog("Erase this memory?", warning, choices)) !== "erase") return;
  applyChange(() => call("erase", { ids: [id] }).then(() => navigate("ask")), { done: "Erased." });
}

function versions(memory, history) {
  const step = (version) =>
    html(
      "li",
      { class: version.status, "aria-current": version.id === memory.id && "true" },
      memoryLink(version),
      byline(version),
    );
  return html("ol.trail", history.versions.toReversed().map(step));
}

function links({ id }, graph) {
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const chip = (end) => {
    const { kind, text } = nodes.get(end);
    const href =
      kind === "memory" ? addressOf("memory", { id: end }) : addressOf("graph", { q: end });
    return html(`a.chip.${kind}`, { href, dir: "auto" }, truncate(text, 90));
  };
  const touchesMemory = (link) => link.start === id || link.end === id;
  const groups = Map.groupBy(graph.links.filter(touchesMemory), (link) =>
    linkWords(link.kind, link.end === id),
  );
  const direct = [...groups].map(([words, group]) => [
    words,
    group.map((link) => chip(link.start === id ? link.end : link.start)),
  ]);
  // Links between other things, which this memory's text states: "outage caused by deploy".
  const stated = graph.links
    .filter((link) => !touchesMemory(link))
    .map((link) => [
      "says",
      [chip(link.start), html("span.kind", linkWords(link.kind)), chip(link.end)],
    ]);
  const more = html("a", { href: addressOf("graph", { q: id }) }, "Show in the graph");
  return section("Links", more, pairs([...stated, ...direct], "links"));
}

function gauges(memory) {
  const gauge = (name, share, remark) =>
    html(
      "div.gauge",
      html("span", name),
      html("strong", percent(share)),
      meter(share),
      remark && html("p.remark", remark),
    );
  const verdicts = [
    memory.confirmed_by.length && `Confirmed by ${memory.confirmed_by.join(", ")}.`,
    memory.doubted_by.length && `Doubted by ${memory.doubted_by.join(", ")}.`,
  ].filter(Boolean);
  const parts = Object.entries(memory.salience_parts).filter(([, share]) => share);
  return [
    gauge("Strength", memory.strength),
    gauge("Confidence", memory.confidence, verdicts.join(" ") || "Nobody has confirmed it yet."),
    gauge(
      "Salience",
      memory.salience,
      parts.map(([name, share]) => `${name} ${percent(share)}`).join(", "),
    ),
  ];
}

function facts(memory) {
  const { episode, at, data } = memory;
  const onTimeline = addressOf("timeline", { period: at.slice(0, 10), episode });
  return pairs([
    ["Speaker", memory.who],
    ["Source", memory.source],
    ["Episode", episode && html("a", { href: onTimeline }, episode)],
    ["Recorded", moment(memory.recorded_at)],
    ["Speaks of", memory.when.map((span) => day(span.start)).join(", ")],
    ["Kind", memory.kind],
    ["Key", memory.key],
    ["Tags", memory.tags.join(", ")],
    [
      "Context",
      Object.entries(memory.context)
        .map((pair) => pair.join("="))
        .join(", "),
    ],
    ["Data", data !== null && html("code", truncate(JSON.stringify(data), 2000))],
    ["Id", html("code", memory.id)],
  ]);
}

function pairs(rows, style) {
  const row = ([name, value]) => value && [html("dt", name), html("dd", value)];
  return html("dl.facts", { class: style }, rows.map(row));
}
