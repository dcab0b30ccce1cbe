// Keyboard shortcuts, and the theme that one of them switches.

import { go, here } from "./address.js";
import { byId, html } from "./dom.js";
import { ask } from "./parts.js";

const THEME = "ecphora-theme";
const SHORTCUTS = [
  ["/", "Ask"],
  ["1 – 5", "Go to a view"],
  ["j  k", "Next and previous item"],
  ["↓", "From a box to its results"],
  ["Enter", "Open or expand"],
  ["Esc", "Leave a box or a dialog"],
  ["t", "Light or dark"],
  ["?", "These shortcuts"],
];

export function restoreTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.getItem(THEME) ?? system) === "dark" ? "light" : "dark";
  if (wanted === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, wanted);
  restoreTheme();
}

export function showShortcuts() {
  const rows = SHORTCUTS.map(([key, job]) => [html("dt", html("kbd", key)), html("dd", job)]);
  ask("Keyboard shortcuts", html("dl.facts", rows), [["", "Close"]]);
}

export function listenForKeys(views) {
  const shortcuts = { "/": focusBox, j: () => move(1), k: () => move(-1), t: switchTheme };
  shortcuts["?"] = showShortcuts;
  views.forEach((view, place) => (shortcuts[place + 1] = () => go(view)));
  addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (hasModifier || event.isComposing || document.querySelector("dialog")) return;
    const action = actionFor(event, shortcuts);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

function actionFor({ key, target }, shortcuts) {
  if (key === "Escape") return () => byId("view").focus({ preventScroll: true });
  if (key === "ArrowDown" && target.matches("[type=search], [data-item]")) return () => move(1);
  if (key === "ArrowUp" && target.matches("[data-item]")) return () => move(-1);
  return target.matches("input:not([type=checkbox]), textarea, select") ? null : shortcuts[key];
}

function focusBox() {
  if (here().view === "ask") byId("cue")?.select();
  else go("ask");
}

function move(steps) {
  const all = [...byId("view").querySelectorAll("[data-item]")];
  const items = all.filter((item) => item.checkVisibility());
  const place = items.indexOf(document.activeElement) + steps;
  (place < 0 ? byId("view").querySelector("[type=search]") : items[place])?.focus();
}
