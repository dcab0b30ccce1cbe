// Timeline: activity that zooms from years to a day, and the episodes of the period on show.
// A period is the start of an ISO date: "2026", "2026-03" or "2026-03-10".

import { note, to } from "../address.js";
import { call } from "../api.js";
import { html } from "../dom.js";
import { clipped, dated, day, hour, memoriesCounted, midnight, percent } from "../format.js";
import { empty, heading, memoryList, section } from "../parts.js";
import { paged, region } from "../regions.js";

const [YEAR, MONTH, DAY] = [4, 7, 10]; // the length of each kind of period
const MOST_BARS = 70;
const MOST_TICKS = 6;
const DAY_LONG = 86_400_000; // milliseconds
const NAMES = {
  [YEAR]: { year: "numeric" },
  [MONTH]: { month: "long", year: "numeric" },
  [DAY]: { weekday: "long", day: "numeric", month: "long" },
};
const TICKS = {
  [YEAR]: { year: "numeric" },
  [MONTH]: { month: "short", year: "numeric" },
  [DAY]: { day: "numeric", month: "short" },
};

const nameOf = (period) => dated(period, NAMES[period.length]);

export function timelineView(query) {
  const period = query.get("period") ?? "";
  if (period && !(/^\d{4}(-\d\d){0,2}$/.test(period) && midnight(period).toJSON())) {
    return empty("That period can’t be read", "Write it as 2026, 2026-03 or 2026-03-10.");
  }
  const episodes = paged({
    size: 15,
    load: (page) => call("episodes", { ...page, ...bounds(period) }),
    draw: episodeList(period, query.get("episode")),
  });
  return [
    heading("Timeline", "When things were said. Click a bar to zoom in."),
    html(
      "div.card",
      crumbs(period),
      region(() => chart(period)),
    ),
    section("Episodes", "", episodes),
  ];
}

function crumbs(period) {
  const lengths = [YEAR, MONTH, DAY].filter((length) => length <= period.length);
  const crumb = (each) => {
    const target = {
      href: to("timeline", { period: each }),
      "aria-current": each === period && "true",
    };
    return html("a", target, each ? nameOf(each) : "All time");
  };
  const periods = ["", ...lengths.map((length) => period.slice(0, length))];
  return html("nav.crumbs", { "aria-label": "Zoom" }, periods.map(crumb));
}

function following(period) {
  const date = midnight(period);
  if (period.length === YEAR) date.setUTCFullYear(date.getUTCFullYear() + 1);
  else if (period.length === MONTH) date.setUTCMonth(date.getUTCMonth() + 1);
  else date.setUTCDate(date.getUTCDate() + 1);
  return date;
}

const isoDay = (time) => new Date(time).toISOString().slice(0, DAY);

function bounds(period) {
  if (!period) return {};
  return { since: isoDay(midnight(period)), until: isoDay(following(period) - DAY_LONG) };
}

/** A day is shown among the others of its month. */
async function chart(period) {
  const shown = bounds(period.slice(0, MONTH));
  const days = await call("activity", shown);
  if (!days.length) return empty("Nothing was said", period ? "Zoom out to see other times." : "");
  const counts = countsBetween(shown.since ?? days[0].day, shown.until ?? days.at(-1).day, days);
  const most = Math.max(...counts.values());
  const tickEvery = Math.ceil(counts.size / MOST_TICKS);
  const bar = ([each, count], place) => {
    const label = `${nameOf(each)}: ${memoriesCounted(count)}`;
    const target = {
      href: to("timeline", { period: each }),
      "aria-label": label,
      "aria-current": each === period && "true",
      title: label,
    };
    return html(
      count ? "a" : "span",
      count ? target : {},
      html("i", { style: { height: percent(count / most) } }),
      place % tickEvery === 0 && html("small", dated(each, TICKS[each.length])),
    );
  };
  const total = days.reduce((sum, each) => sum + each.memories, 0);
  const summary = `${memoriesCounted(total)} in all. The tallest bar is ${most.toLocaleString("en")}.`;
  const bars = html("div.bars", { class: period.length === DAY && "zoomed" }, [...counts].map(bar));
  return [bars, html("p.remark", summary)];
}

/** The count for each day, or each month or year if there would be too many bars. */
function countsBetween(first, last, days) {
  const span = (midnight(last) - midnight(first)) / DAY_LONG;
  const length = span < MOST_BARS ? DAY : span < MOST_BARS * 30 ? MONTH : YEAR;
  const counts = new Map();
  if (span < MOST_BARS * 365) {
    let each = first.slice(0, length);
    for (; midnight(each) <= midnight(last); each = isoDay(following(each)).slice(0, length)) {
      counts.set(each, 0);
    }
  }
  for (const { day, memories } of days) {
    counts.set(day.slice(0, length), (counts.get(day.slice(0, length)) ?? 0) + memories);
  }
  return counts;
}

function episodeList(period, opened) {
  const keyOf = (episode) => episode.name ?? episode.first.at.slice(0, DAY);
  const open = new Set(opened ? [opened] : []);
  const row = (episode) => {
    const [key, { first }] = [keyOf(episode), episode];
    const summary = html(
      "summary",
      { "data-item": true },
      html("span.when", html("time", day(first.at)), html("small", hour(first.at))),
      html("strong", clipped(episode.name ?? "Outside any episode", 120)),
      html("span.remark", memoriesCounted(episode.memories)),
      html("span.said", { dir: "auto" }, clipped(first.text, 200)),
    );
    const ontoggle = ({ target }) => {
      if (!target.isConnected) return;
      if (target.open) open.add(key);
      else open.delete(key);
      target.querySelector(".region")?.remove();
      if (target.open) target.append(memoriesOf(episode, period));
      note({ period, episode: [...open].at(-1) });
    };
    return html("li", html("details.episode", { open: open.has(key), ontoggle }, summary));
  };
  return (episodes) =>
    episodes.length ? html("ul.rows", episodes.map(row)) : html("p.remark", "None in this period.");
}

function memoriesOf({ name, first, ended_at }, period) {
  const scope = name ? { episode: name, ...bounds(period) } : { since: first.at, until: ended_at };
  const isOneDay = day(first.at) === day(ended_at);
  const when = (at) => (isOneDay ? hour(at) : `${day(at)}, ${hour(at)}`);
  const isOwn = (memory) => memory.episode === name;
  return paged({
    size: 30,
    labels: ["Earlier", "Later"],
    load: (page) => call("list", { ...page, ...scope, history: true, oldest_first: true }),
    draw: (memories) => memoryList(memories.filter(isOwn), when),
  });
}
