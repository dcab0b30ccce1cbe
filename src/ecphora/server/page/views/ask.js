// Ask: what a cue brings back and why, and what an agent would be given for it.

import { note } from "../address.js";
import { call } from "../api.js";
import { html, icon } from "../dom.js";
import { counted, linkWords, memoriesCounted, percent } from "../format.js";
import { byline, empty, memoryLink, memoryList, section, trail } from "../parts.js";
import { region } from "../regions.js";

const HITS = 8;
const BUDGET = 400; // tokens
const TYPING_PAUSE = 160; // milliseconds
const ABOUT_CAUSES = /\b(why|how come|caus|reason|led to|went wrong|what (made|broke))/i;
const VERDICTS = { known: "Known", partial: "Partly known" };
const LITTLE_WORDS = /^(the|and|for|was|are|did|does|how|why|who|what|when|where|with|our)$/i;

export function askView(query) {
  const box = html("input", {
    id: "cue",
    type: "search",
    value: query.get("q"),
    placeholder: "Ask this brain anything",
    "aria-label": "Ask",
    autocomplete: "off",
    autofocus: true,
  });
  const budget = html("input", { type: "number", min: 0, step: 50, "aria-label": "Budget" });
  budget.value = query.get("budget") ?? BUDGET;
  const cue = () => box.value.trim();
  const results = region(() => (cue() ? answer(cue()) : latest()), "div.results");
  const given = region(() => preview(cue(), Number(budget.value)));

  let timer;
  const update = () => {
    if (!box.isConnected) return;
    note({ q: box.value, budget: budget.value !== String(BUDGET) && budget.value });
    results.reload();
    given.reload();
  };
  for (const input of [box, budget]) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(update, TYPING_PAUSE);
    });
  }
  const limit = html("label.budget", "Within", budget, "tokens");
  return [
    html("div.question", icon("ask"), box),
    html(
      "div.columns",
      results,
      html("aside", section("What an agent is given", "", limit, given)),
    ),
  ];
}

async function latest() {
  const memories = await call("list", { limit: HITS });
  if (memories.length) return section("Latest memories", "", memoryList(memories));
  return empty(
    "This brain is empty",
    'Try `ecphora remember "We deploy on Tuesdays."`, or connect an agent with `ecphora install`. ' +
      "Memories appear here as they are written.",
  );
}

async function answer(cue) {
  const [recall, chains] = await Promise.all([
    call("recall", { cue, limit: HITS }),
    ABOUT_CAUSES.test(cue) ? call("why", { cue, limit: 2 }) : null,
  ]);
  const hits = hitList(recall.hits, cue);
  if (recall.verdict === "unknown" && !chains?.length) {
    const nearest = html("summary", { "data-item": true }, "Show the nearest memories anyway");
    return [
      empty("Nothing known", "No memory seems to answer this."),
      recall.hits.length && html("details.nearest", nearest, hits),
    ];
  }
  const causes = chains?.length ? chains.map(trail) : html("p.remark", "No cause is known.");
  const chance = `${percent(recall.knowing)} likely to hold the answer`;
  return [
    chains && section("Causal trail", "", html("div.card", causes)),
    section(VERDICTS[recall.verdict] ?? "Nearest memories", chance, hits),
  ];
}

function hitList(hits, cue) {
  const support = (hit) => votesFor(hit).reduce((sum, [, vote]) => sum + vote, 0);
  const most = Math.max(...hits.map(support));
  const row = (hit) =>
    html(
      "li.hit",
      memoryLink(hit.memory, hit.passage, (text) => marked(text, cue)),
      html("div.under", byline(hit.memory), voteBar(hit, most)),
      hit.via.length && html("div.via", wayTo(hit)),
    );
  const visible = hits.flatMap(votesFor).filter(([, vote]) => vote > most / 50);
  const pathways = new Set(visible.map(([name]) => name));
  const keys = [...pathways].map((name) => html("span", html("i", { class: name }), name));
  return [html("div.legend", keys), html("ol.rows", hits.map(row))];
}

const votesFor = (hit) => Object.entries(hit.votes).filter(([, vote]) => vote > 0);

function wayTo({ via }) {
  const kinds = new Set(via.map((link) => linkWords(link.kind)));
  return `Reached through ${counted(via.length, "link")}: ${[...kinds].join(", ")}`;
}

/** The bar has the votes in favour. Its label also has those against. */
function voteBar(hit, most) {
  const votes = Object.entries(hit.votes).map(([name, vote]) => `${name} ${vote.toFixed(2)}`);
  const label = `Score ${hit.score.toFixed(2)}: ${votes.join(", ")}`;
  const shares = votesFor(hit).map(([name, vote]) =>
    html("i", { class: name, style: { width: `${((100 * vote) / most).toFixed(1)}%` } }),
  );
  return html("span.votes", { role: "img", "aria-label": label, title: label }, shares);
}

/** The text, with a mark on each word that starts like one of the cue's. */
function marked(text, cue) {
  const start = (word) => word.toLowerCase().slice(0, 5);
  const words = cue.match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  const wanted = new Set(words.filter((word) => !LITTLE_WORDS.test(word)).map(start));
  const parts = text.split(/([\p{L}\p{N}]+)/u);
  return parts.map((part) => (wanted.has(start(part)) ? html("mark", part) : part));
}

/** The line as it is, with its citation or tag set back. */
function givenLine(line) {
  const [, frame, text] = line.match(/^(- \[.*?\]|<.*>|)(.*)$/s);
  return html("span", html("span.remark", frame), text);
}

async function preview(cue, budget) {
  const given = await call("context", { cue: cue || null, budget, preview: true });
  const leftOut = given.omitted ? ` · no room for ${given.omitted} more` : "";
  if (!given.text) {
    return html("p.remark", given.omitted ? "Nothing fits in this budget." : "Nothing at all.");
  }
  const size = `${counted(given.tokens, "token")} · ${memoriesCounted(given.memories.length)}`;
  return [
    html("pre.given", given.text.split(/^/m).map(givenLine)),
    html("p.remark", size + leftOut),
  ];
}
