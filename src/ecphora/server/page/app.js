// The frame around the views: which one is on show, for which brain, and with what token.

import { go, here, note, to } from "./address.js";
import {
  access,
  brainName,
  call,
  hasToken,
  keepToken,
  readAccess,
  takeTokenFromAddress,
} from "./api.js";
import { byId, flatten, html, icon } from "./dom.js";
import { memoriesCounted } from "./format.js";
import { listenForKeys, restoreTheme, showShortcuts, switchTheme } from "./keys.js";
import { follow, stopFollowing } from "./live.js";
import { empty, form, heading, problem, withCode } from "./parts.js";
import { reloadAll } from "./regions.js";
import { askView } from "./views/ask.js";
import { graphView } from "./views/graph.js";
import { learningView } from "./views/learning.js";
import { memoryView } from "./views/memory.js";
import { reviewView } from "./views/review.js";
import { timelineView } from "./views/timeline.js";

// A view is a function from the address's query to the contents of the page.
const VIEWS = new Map([
  ["ask", askView],
  ["graph", graphView],
  ["timeline", timelineView],
  ["review", reviewView],
  ["learning", learningView],
  ["memory", memoryView],
]);
const TABS = [...VIEWS.keys()].filter((view) => view !== "memory");

const titled = (name) => name[0].toUpperCase() + name.slice(1);

let isAdmitted = false;
let followed = null; // the brain whose changes are arriving

async function start() {
  try {
    await readAccess();
    isAdmitted = true;
    route();
  } catch (error) {
    if (error.status !== 401) show("error", problem(error, start));
  }
}

function route() {
  if (!isAdmitted) return;
  if (!here().query.has("brain")) {
    const query = Object.fromEntries(here().query);
    note({ ...query, brain: followed ?? firstBrain() });
  }
  const { view, query } = here();
  const lost = () => empty("There is no such view", "Choose one from the menu.");
  document.title = `${titled(view)} · ${brainName()} · Ecphora`;
  drawTabs(view);
  show(view, (VIEWS.get(view) ?? lost)(query));
  if (followed !== brainName()) followBrain();
}

function firstBrain() {
  const hasOnlyOthers = access.brains.length && !access.brains.includes(access.default);
  return hasOnlyOthers ? access.brains[0] : access.default;
}

function show(name, contents) {
  const main = byId("view");
  main.dataset.view = name;
  main.replaceChildren(...flatten(contents));
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function drawTabs(current) {
  const conflicts = byId("conflicts") ?? html("span.count", { id: "conflicts" });
  const tab = (view) =>
    html(
      "a",
      { href: to(view), "aria-current": view === current && "page" },
      icon(view),
      titled(view),
      view === "review" && conflicts,
    );
  byId("views").replaceChildren(...TABS.map(tab));
}

function followBrain() {
  followed = brainName();
  byId("size").textContent = byId("conflicts").textContent = "";
  drawBrains();
  follow(() => Promise.allSettled([reloadAll(), drawSize(), readAccess().then(drawBrains)]));
}

function drawBrains() {
  const names = [...new Set([...access.brains, brainName()])].sort();
  const menu = byId("brains");
  if (String(names) !== String([...menu.options].map((option) => option.value))) {
    menu.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  menu.value = brainName();
}

async function drawSize() {
  const health = await call("health");
  if (health.brain !== brainName()) return;
  const size = memoriesCounted(health.memories - health.forgotten);
  byId("size").textContent = access.write ? size : `${size}, read only`;
  byId("conflicts").textContent = health.conflicts || "";
}

function askForToken() {
  if (byId("token") && !byId("token").value) return;
  isAdmitted = false;
  followed = null;
  stopFollowing();
  const box = html("input", { id: "token", type: "password", autofocus: true, required: true });
  box.setAttribute("aria-label", "Token");
  const submit = () => {
    keepToken(box.value);
    start();
  };
  show("token", [
    heading("This server asks for a token", withCode("`ecphora token` prints yours.")),
    form("fields", submit, box, html("button.primary", "Open")),
    hasToken() && html("p.refusal", { role: "alert" }, "That token is wrong or has been revoked."),
  ]);
}

// A browser allows a server only six connections, so a hidden tab gives up its stream.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) stopFollowing();
  else if (isAdmitted) followBrain();
});
addEventListener("hashchange", () => (takeTokenFromAddress() ? start() : route()));
addEventListener("locked", askForToken);
byId("brains").addEventListener("change", ({ target }) => {
  go(TABS.includes(here().view) ? here().view : "ask", { brain: target.value });
});
byId("theme").append(icon("theme"));
byId("theme").addEventListener("click", switchTheme);
byId("help").addEventListener("click", showShortcuts);
listenForKeys(TABS);
restoreTheme();
takeTokenFromAddress();
start();
