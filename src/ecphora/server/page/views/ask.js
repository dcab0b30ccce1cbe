// Ask: what a cue brings back and why, and what an agent would be given for it.

import { replaceAddress } from "../address.js";
import { call } from "../api.js";
import { html, icon } from "../dom.js";
import { countText, linkWords, memoriesText, percent } from "../format.js";
import { byline, emptyState, memoryLink, memoryList, section, trail } from "../parts.js";
import { region } from "../regions.js";

const MAX_HITS = 8;
const DEFAULT_BUDGET = 400; // tokens
const TYPING_PAUSE_MS = 160;
const WHY_QUESTION = /\b(why|how come|caus|reason|led to|went wrong|what (made|broke))/i;
const VERDICTS = { known: "Known", partial: "Partly known" };
const STOP_WORDS = /^(the|and|for|was|are|did|does|how|why|who|what|when|where|with|our)$/i;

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
  budget.value = query.get("budget") ?? DEFAULT_BUDGET;
  const cue = () => box.value.trim();
  const results = region(() => (cue() ? answer(cue()) : latest()), "div.results");
  const contextPreview = region(() => preview(cue(), Number(budget.value)));

  let timer;
  const update = () => {
    if (!box.isConnected) return;
    replaceAddress({
      q: box.value,
      budget: budget.value !== String(DEFAULT_BUDGET) && budget.value,
    });
    results.reload();
    contextPreview.reload();
  };
  for (const input of [box, budget]) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(update, TYPING_PAUSE_MS);
    });
  }
  const limit = html("label.budget", "Within", budget, "tokens");
  return [
    html("div.question", icon("ask"), box),
    html(
      "div.columns",
      results,
      html("aside", section("What an agent is given", "", limit, contextPreview)),
    ),
  ];
}

async function latest() {
  const memories = await call("list", { limit: MAX_HITS });
  if (memories.length) return section("Latest memories", "", memoryList(memories));
  return emptyState(
    "This brain is empty",
    'Try `ecphora remember "We deploy on Tuesdays."`, or connect an agent with `ecphora install`. ' +
      "Memories appear here as they are written.",
  );
}

async function answer(cue) {
  const [recall, chains] = await Promise.all([
    call("recall", { cue, limit: MAX_HITS, rerank: true }),
    WHY_QUESTION.test(cue) ? call("why", { cue, limit: 2 }) : null,
  ]);
  const hits = hitList(recall.hits, cue);
  if (recall.verdict === "unknown" && !chains?.length) {
    const nearest = html("summary", { "data-item": true }, "Show the nearest memories anyway");
    return [
      emptyState("Nothing known", "No memory seems to answer this."),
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
  const support = (hit) => positiveVotes(hit).reduce((sum, [, vote]) => sum + vote, 0);
  const maxSupport = Math.max(...hits.map(support));
  const row = (hit) =>
    html(
      "li.hit",
      memoryLink(hit.memory, hit.passage, (text) => highlightCueWords(text, cue)),
      html("div.under", byline(hit.memory), voteBar(hit, maxSupport)),
      hit.via.length && html("div.via", viaText(hit)),
    );
  const visible = hits.flatMap(positiveVotes).filter(([, vote]) => vote > maxSupport / 50);
  const pathways = new Set(visible.map(([name]) => name));
  const keys = [...pathways].map((name) => html("span", html("i", { class: name }), name));
  return [html("div.legend", keys), html("ol.rows", hits.map(row))];
}

const positiveVotes = (hit) => Object.entries(hit.votes).filter(([, vote]) => vote > 0);

function viaText({ via }) {
  const kinds = new Set(via.map((link) => linkWords(link.kind)));
  return `Reached through ${countText(via.length, "link")}: ${[...kinds].join(", ")}`;
}

/** A bar with a segment for each pathway's positive vote. Its label lists negative votes too. */
function voteBar(hit, maxSupport) {
  const votes = Object.entries(hit.votes).map(([name, vote]) => `${name} ${vote.toFixed(2)}`);
  const label = `Score ${hit.score.toFixed(2)}: ${votes.join(", ")}`;
  const shares = positiveVotes(hit).map(([name, vote]) =>
    html("i", { class: name, style: { width: `${((100 * vote) / maxSupport).toFixed(1)}%` } }),
  );
  return html("span.votes", { role: "img", "aria-label": label, title: label }, shares);
}

/** The text, with a <mark> on each word whose first five letters match a word of the cue. */
function highlightCueWords(text, cue) {
  const start = (word) => word.toLowerCase().slice(0, 5);
  const words = cue.match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  const wanted = new Set(words.filter((word) => !STOP_WORDS.test(word)).map(start));
  const parts = text.split(/([\p{L}\p{N}]+)/u);
  return parts.map((part) => (wanted.has(start(part)) ? html("mark", part) : part));
}

/** A line of the context, with its "- [citation]" or its <tag> dimmed. */
function contextLine(line) {
  const [, frame, text] = line.match(/^(- \[.*?\]|<.*>|)(.*)$/s);
  return html("span", html("span.remark", frame), text);
}

async function preview(cue, budget) {
  const context = await call("context", { cue: cue || null, budget, preview: true });
  const leftOut = context.omitted ? ` · no room for ${context.omitted} more` : "";
  if (!context.text) {
    return html("p.remark", context.omitted ? "Nothing fits in this budget." : "Nothing at all.");
  }
  const size = `${countText(context.tokens, "token")} · ${memoriesText(context.memories.length)}`;
  return [
    html("pre.given", context.text.split(/^/m).map(contextLine)),
    html("p.remark", size + leftOut),
  ];
}
