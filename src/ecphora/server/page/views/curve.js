// A memory's forgetting curve: solid up to now, dashed for what is to come, and a dot at each use.

import { html, svg } from "../dom.js";
import { countText, day, moment, percent } from "../format.js";

export function curve(memory, history) {
  const points = history.curve.map(([at, strength]) => ({ time: Date.parse(at), strength }));
  const [first, last] = [points[0].time, points.at(-1).time];
  const now = Math.max(Date.parse(history.now), first);
  // Both coordinates are percentages of the plot, which stretches to fit.
  const xOf = (time) => ((100 * (time - first)) / (last - first)).toFixed(1);
  const yOf = (strength) => (100 * (1 - strength)).toFixed(1);
  const coordinates = (part) => part.map((point) => `${xOf(point.time)},${yOf(point.strength)}`);

  const past = coordinates(points.filter(({ time }) => time <= now)).join(" ");
  const future = coordinates(points.filter(({ time }) => time >= now)).join(" ");
  const lines = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon.area", { points: `0,100 ${past} ${xOf(now)},100` }),
    svg("polyline.past", { points: past }),
    svg("polyline.future", { points: future }),
  );
  const use = (at) => {
    const { time, strength } =
      points.findLast((point) => point.time <= Date.parse(at)) ?? points[0];
    const style = { left: `${xOf(time)}%`, top: `${yOf(strength)}%` };
    const label = `Used on ${moment(at)}`;
    return html("i.use", { style, role: "img", "aria-label": label, title: label });
  };
  const plot = html(
    "div.plot",
    lines,
    html("span.now", { style: { left: `${xOf(now)}%` } }, html("small", "now")),
    history.uses.map(use),
  );
  const ends = [history.curve[0], history.curve.at(-1)].map(([at]) => html("small", day(at)));
  const caption = html("figcaption.remark", captionText(memory, history));
  return html("figure.card.curve", plot, html("div.axis", ends), caption);
}

function captionText(memory, { uses, curve }) {
  const used = uses.length ? `${countText(uses.length, "use")} marked.` : "Not used yet.";
  if (memory.pinned) return `${used} It is pinned, so it does not fade.`;
  const [at, strength] = curve.at(-1);
  return `${used} Left alone, it fades to ${percent(strength)} by ${day(at)}.`;
}
