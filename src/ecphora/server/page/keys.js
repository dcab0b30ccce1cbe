// Keyboard shortcuts, and the switch between the light and dark themes.

import { currentAddress, navigate } from "./address.js";
import { byId, html } from "./dom.js";
import { showDialog } from "./parts.js";

const THEME_KEY = "ecphora-theme";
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
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.getItem(THEME_KEY) ?? system) === "dark" ? "light" : "dark";
  if (wanted === system) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, wanted);
  restoreTheme();
}

export function showShortcuts() {
  const rows = SHORTCUTS.map(([key, meaning]) => [
    html("dt", html("kbd", key)),
    html("dd", meaning),
  ]);
  showDialog("Keyboard shortcuts", html("dl.facts", rows), [["", "Close"]]);
}

export function listenForKeys(views) {
  const shortcuts = {
    "/": focusSearchBox,
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    t: switchTheme,
  };
  shortcuts["?"] = showShortcuts;
  views.forEach((view, index) => (shortcuts[index + 1] = () => navigate(view)));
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
  if (key === "ArrowDown" && target.matches("[type=search], [data-item]"))
    return () => moveFocus(1);
  if (key === "ArrowUp" && target.matches("[data-item]")) return () => moveFocus(-1);
  return target.matches("input:not([type=checkbox]), textarea, select") ? null : shortcuts[key];
}

function focusSearchBox() {
  if (currentAddress().view === "ask") byId("cue")?.select();
  else navigate("ask");
}

function moveFocus(steps) {
  const all = [...byId("view").querySelectorAll("[data-item]")];
  const items = all.filter((item) => item.checkVisibility());
  const index = items.indexOf(document.activeElement) + steps;
  (index < 0 ? byId("view").querySelector("[type=search]") : items[index])?.focus();
}
