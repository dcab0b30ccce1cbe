// Timeline: activity that zooms from years to a day, and the episodes of the chosen period.
// A period is the start of an ISO date: "2026", "2026-03" or "2026-03-10".

import { addressOf, replaceAddress } from "../address.js";
import { call } from "../api.js";
import { html } from "../dom.js";
import { day, formatDate, hour, memoriesText, midnight, percent, truncate } from "../format.js";
import { emptyState, heading, memoryList, section } from "../parts.js";
import { pagedRegion, region } from "../regions.js";

const [YEAR, MONTH, DAY] = [4, 7, 10]; // the length of the string for each kind of period
const MAX_BARS = 70;
const MAX_TICKS = 6;
const DAY_MS = 86_400_000;
const NAME_FORMATS = {
  [YEAR]: { year: "numeric" },
  [MONTH]: { month: "long", year: "numeric" },
  [DAY]: { weekday: "long", day: "numeric", month: "long" },
};
const TICK_FORMATS = {
  [YEAR]: { year: "numeric" },
  [MONTH]: { month: "short", year: "numeric" },
  [DAY]: { day: "numeric", month: "short" },
};

const nameOf = (period) => formatDate(period, NAME_FORMATS[period.length]);

export function timelineView(query) {
  const period = query.get("period") ?? "";
  if (period && !(/^\d{4}(-\d\d){0,2}$/.test(period) && midnight(period).toJSON())) {
    return emptyState("That period can’t be read", "Write it as 2026, 2026-03 or 2026-03-10.");
  }
  const episodes = pagedRegion({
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
  const crumb = (level) => {
    const target = {
      href: addressOf("timeline", { period: level }),
      "aria-current": level === period && "true",
    };
    return html("a", target, level ? nameOf(level) : "All time");
  };
  const periods = ["", ...lengths.map((length) => period.slice(0, length))];
  return html("nav.crumbs", { "aria-label": "Zoom" }, periods.map(crumb));
}

function startOfNext(period) {
  const date = midnight(period);
  if (period.length === YEAR) date.setUTCFullYear(date.getUTCFullYear() + 1);
  else if (period.length === MONTH) date.setUTCMonth(date.getUTCMonth() + 1);
  else date.setUTCDate(date.getUTCDate() + 1);
  return date;
}

const isoDay = (time) => new Date(time).toISOString().slice(0, DAY);

function bounds(period) {
  if (!period) return {};
  return { since: isoDay(midnight(period)), until: isoDay(startOfNext(period) - DAY_MS) };
}

/** The bar chart of a period. For a day, it shows the whole month with that day highlighted. */
async function chart(period) {
  const shown = bounds(period.slice(0, MONTH));
  const days = await call("activity", shown);
  if (!days.length)
    return emptyState("Nothing was said", period ? "Zoom out to see other times." : "");
  const counts = countsBetween(shown.since ?? days[0].day, shown.until ?? days.at(-1).day, days);
  const maxCount = Math.max(...counts.values());
  const tickEvery = Math.ceil(counts.size / MAX_TICKS);
  const bar = ([barPeriod, count], index) => {
    const label = `${nameOf(barPeriod)}: ${memoriesText(count)}`;
    const target = {
      href: addressOf("timeline", { period: barPeriod }),
      "aria-label": label,
      "aria-current": barPeriod === period && "true",
      title: label,
    };
    return html(
      count ? "a" : "span",
      count ? target : {},
      html("i", { style: { height: percent(count / maxCount) } }),
      index % tickEvery === 0 &&
        html("small", formatDate(barPeriod, TICK_FORMATS[barPeriod.length])),
    );
  };
  const total = days.reduce((sum, { memories }) => sum + memories, 0);
  const tallest = maxCount.toLocaleString("en");
  const summary = `${memoriesText(total)} in all. The tallest bar is ${tallest}.`;
  const bars = html("div.bars", { class: period.length === DAY && "zoomed" }, [...counts].map(bar));
  return [bars, html("p.remark", summary)];
}

/** The count for each day, or each month or year if there would be too many bars. */
function countsBetween(first, last, days) {
  const span = (midnight(last) - midnight(first)) / DAY_MS;
  const length = span < MAX_BARS ? DAY : span < MAX_BARS * 30 ? MONTH : YEAR;
  const counts = new Map();
  if (span < MAX_BARS * 365) {
    let barPeriod = first.slice(0, length);
    for (
      ;
      midnight(barPeriod) <= midnight(last);
      barPeriod = isoDay(startOfNext(barPeriod)).slice(0, length)
    ) {
      counts.set(barPeriod, 0);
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
      html("strong", truncate(episode.name ?? "Outside any episode", 120)),
      html("span.remark", memoriesText(episode.memories)),
      html("span.said", { dir: "auto" }, truncate(first.text, 200)),
    );
    const ontoggle = ({ target }) => {
      if (!target.isConnected) return;
      if (target.open) open.add(key);
      else open.delete(key);
      target.querySelector(".region")?.remove();
      if (target.open) target.append(memoriesOf(episode, period));
      replaceAddress({ period, episode: [...open].at(-1) });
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
  const isInEpisode = (memory) => memory.episode === name;
  return pagedRegion({
    size: 30,
    labels: ["Earlier", "Later"],
    load: (page) => call("list", { ...page, ...scope, history: true, oldest_first: true }),
    draw: (memories) => memoryList(memories.filter(isInEpisode), when),
  });
}
