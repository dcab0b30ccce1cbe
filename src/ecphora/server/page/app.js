// The page's entry point: routes the address to a view, draws the menu, and asks for a token.

import { addressOf, currentAddress, navigate, replaceAddress } from "./address.js";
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
import { memoriesText } from "./format.js";
import { listenForKeys, restoreTheme, showShortcuts, switchTheme } from "./keys.js";
import { follow, stopFollowing } from "./live.js";
import { emptyState, errorBox, form, heading, withCode } from "./parts.js";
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

const capitalize = (name) => name[0].toUpperCase() + name.slice(1);

let isAuthorized = false;
let followedBrain = null; // the name of the brain whose changes are streamed

async function start() {
  try {
    await readAccess();
    isAuthorized = true;
    route();
  } catch (error) {
    if (error.status !== 401) show("error", errorBox(error, start));
  }
}

function route() {
  if (!isAuthorized) return;
  if (!currentAddress().query.has("brain")) {
    const query = Object.fromEntries(currentAddress().query);
    replaceAddress({ ...query, brain: followedBrain ?? firstBrain() });
  }
  const { view, query } = currentAddress();
  const unknownView = () => emptyState("There is no such view", "Choose one from the menu.");
  document.title = `${capitalize(view)} · ${brainName()} · Ecphora`;
  drawTabs(view);
  show(view, (VIEWS.get(view) ?? unknownView)(query));
  if (followedBrain !== brainName()) followBrain();
}

/** The server's default brain, unless it doesn't exist yet and others do. */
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
      { href: addressOf(view), "aria-current": view === current && "page" },
      icon(view),
      capitalize(view),
      view === "review" && conflicts,
    );
  byId("views").replaceChildren(...TABS.map(tab));
}

function followBrain() {
  followedBrain = brainName();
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
  const size = memoriesText(health.memories - health.forgotten);
  byId("size").textContent = access.write ? size : `${size}, read only`;
  byId("conflicts").textContent = health.conflicts || "";
}

function askForToken() {
  if (byId("token") && !byId("token").value) return;
  isAuthorized = false;
  followedBrain = null;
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
  else if (isAuthorized) followBrain();
});
addEventListener("hashchange", () => (takeTokenFromAddress() ? start() : route()));
addEventListener("locked", askForToken);
byId("brains").addEventListener("change", ({ target }) => {
  navigate(TABS.includes(currentAddress().view) ? currentAddress().view : "ask", {
    brain: target.value,
  });
});
byId("theme").append(icon("theme"));
byId("theme").addEventListener("click", switchTheme);
byId("help").addEventListener("click", showShortcuts);
listenForKeys(TABS);
restoreTheme();
takeTokenFromAddress();
start();
