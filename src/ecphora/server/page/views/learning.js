// Learning: what outcomes have taught, how good the forecasts were, and what sleep does.

import { access, call } from "../api.js";
import { html } from "../dom.js";
import { countText, moment, percent, shortDay, truncate } from "../format.js";
import { pause } from "../live.js";
import { badge, button, emptyState, errorBox, heading, section } from "../parts.js";
import { region, reloadAll } from "../regions.js";

const MAX_ROWS = 20;
const MAX_ATTEMPTS = 40;
const POLL_MS = 3000;
const SLEEP_COUNTS = {
  reviewed: "reviewed",
  replayed: "replayed",
  promoted: "promoted",
  merged: "merged",
  linked: "linked",
  dreamed: "dreamed",
  pruned: "pruned",
  concepts: "concepts refined",
  embedded: "embedded",
  reread: "read again",
};

export function learningView() {
  const rates = "Rates of success, with 95% intervals.";
  const title = heading("Learning", "What works, what doesn’t, and how surely.");
  pollOutcomes(title);
  return [
    title,
    html(
      "div.halves",
      html(
        "div",
        section("Habits", rates, region(habits)),
        section("Warnings", "", region(warnings)),
        section("Skills", "", region(skills)),
      ),
      html(
        "div",
        section("Forecasts", "Against what happened.", region(forecasts)),
        section("Sleep", "", region(lastSleep), access.write && dryRun()),
      ),
    ),
  ];
}

/** Attempts and skills are not in the stream of changes, so poll while `anchor` is shown. */
async function pollOutcomes(anchor) {
  let seen = null;
  await pause(POLL_MS);
  while (anchor.isConnected) {
    if (!document.hidden) {
      const requests = [call("attempts", { limit: 1 }), call("skills_list")];
      const latest = JSON.stringify(await Promise.allSettled(requests));
      if (latest !== seen) await reloadAll();
      seen = latest;
    }
    await pause(POLL_MS);
  }
}

async function habits() {
  const row = ({ action, situation, kind, attempts, success_rate }) =>
    rateRow(action, {
      note: `${countText(attempts, "attempt")}, as in “${truncate(situation, 140)}”`,
      label: kind === "routine" && badge("routine"),
      rate: success_rate,
      interval: wilson(success_rate, attempts),
    });
  const advice = "An action becomes one when it keeps working: see `ecphora attempt`.";
  return rows(await call("habits"), row, emptyState("No habits yet", advice));
}

async function warnings() {
  const row = ({ situation, suggestion: { action, warning, forecast } }) =>
    rateRow(action, {
      note: `In “${truncate(situation, 140)}”. ${warning}`,
      rate: forecast.success,
      interval: forecast.interval,
      tone: "bad",
    });
  return rows(await call("warnings"), row, html("p.remark", "Nothing is known to keep failing."));
}

async function skills() {
  const row = ({ name, mastery, practices, successes, success_rate, missing }) =>
    rateRow(name, {
      note:
        `${successes} of ${countText(practices, "practice")} went well.` +
        (missing.length ? ` Still needs: ${missing.join(", ")}.` : ""),
      label: badge(mastery),
      rate: success_rate,
      interval: practices ? wilson(success_rate, practices) : [0, 1],
    });
  return rows(await call("skills_list"), row, html("p.remark", "No skills have been practised."));
}

function rows(items, row, ifEmpty) {
  if (!items.length) return ifEmpty;
  const more = items.length > MAX_ROWS && html("p.remark", `And ${items.length - MAX_ROWS} more.`);
  return [html("ul.rows", items.slice(0, MAX_ROWS).map(row)), more];
}

function rateRow(name, { note, label, rate, interval: [low, high], tone = "good" }) {
  const range = html("i", { style: { left: percent(low), width: percent(high - low) } });
  return html(
    `li.rated.${tone}`,
    html("div", html("bdi.said", truncate(name, 200)), label, html("p.remark", note)),
    html(
      "div.rate",
      html("strong", percent(rate)),
      html("span.interval", range, html("b", { style: { left: percent(rate) } })),
      html("small", `${percent(low)} to ${percent(high)}`),
    ),
  );
}

/** The 95% score interval of a rate (Wilson, 1927). */
function wilson(p, n, z = 1.96) {
  const centre = (p + z ** 2 / (2 * n)) / (1 + z ** 2 / n);
  const halfWidth = (z * Math.sqrt((p * (1 - p)) / n + z ** 2 / (4 * n ** 2))) / (1 + z ** 2 / n);
  return [Math.max(centre - halfWidth, 0), Math.min(centre + halfWidth, 1)];
}

async function forecasts() {
  const latest = await call("attempts", { limit: MAX_ATTEMPTS });
  const attempts = latest.filter((attempt) => attempt.reward !== null).toReversed();
  if (!attempts.length) {
    return emptyState(
      "No finished attempts",
      "Each is forecast as it starts, and scored at its end.",
    );
  }
  const column = ({ action, forecast, reward }) => {
    const [low, high] = forecast.interval;
    const expected = `forecast ${percent(forecast.success)}, outcome ${percent(reward)}`;
    const label = `${truncate(action, 100)}: ${expected}`;
    return html(
      "div.attempt",
      { role: "img", "aria-label": label, title: label },
      html("i.range", { style: { bottom: percent(low), height: percent(high - low) } }),
      html("i.forecast", { style: { bottom: percent(forecast.success) } }),
      html(reward < 0.5 ? "i.failed" : "i.worked", { style: { bottom: percent(reward) } }),
    );
  };
  const misses = attempts.map(({ forecast, reward }) => Math.abs(forecast.success - reward));
  const miss = Math.round((100 * misses.reduce((sum, value) => sum + value)) / misses.length);
  const ends = [attempts[0], attempts.at(-1)].map((attempt) =>
    html("small", shortDay(attempt.started_at)),
  );
  const keys = ["forecast", "worked", "failed"].map((name) =>
    html("span", html(`i.${name}`), name),
  );
  const count = countText(attempts.length, "attempt");
  const summary = `Over ${count}, the mean miss was ${miss} points.`;
  return html(
    "figure.card.forecasts",
    html("div.plot", attempts.map(column)),
    html("div.axis", ends),
    html("div.legend", keys),
    html("figcaption.remark", summary),
  );
}

async function lastSleep() {
  const last = await call("last_sleep");
  if (last) return report(`Last slept on ${moment(last.at)}`, last);
  return emptyState(
    "This brain has not slept yet",
    "`ecphora sleep` merges, links and finds patterns.",
  );
}

/** Not a `region`, which reloads at every change: a dry run is too much work for that. */
function dryRun() {
  const result = html("div");
  const run = async ({ target }) => {
    target.disabled = true;
    const draw = (sleep) => report("A sleep now would do this. Nothing was changed.", sleep);
    result.replaceChildren(await call("sleep", { dry_run: true }).then(draw, errorBox));
    target.disabled = false;
  };
  return html("div.dry-run", button("Try a dry run", run), result);
}

function report(title, sleep) {
  const counts = Object.entries(SLEEP_COUNTS)
    .filter(([field]) => sleep[field])
    .map(([field, name]) => html("div", html("strong", sleep[field].toLocaleString("en")), name));
  const pattern = (text) => html("li", html("span.kind", "pattern"), html("p.said", text));
  return html(
    "div.card.report",
    html("p.remark", title),
    counts.length ? html("div.counts", counts) : html("p", "There is nothing new to consolidate."),
    html("ul.rows", sleep.patterns.slice(0, MAX_ROWS).map(pattern)),
  );
}
