// A region is a part of the page that loads itself, and does so again when the brain changes.

import { flatten, html } from "./dom.js";
import { button, errorBox } from "./parts.js";

const FOCUSABLE = "a, button, input, summary";

/** `draw` gives the contents. The element's `reload()` runs it again, and the latest run wins. */
export function region(draw, selector = "div") {
  const element = html(`${selector}.region`);
  let runs = 0;
  let drawn = null;
  element.reload = async () => {
    const run = ++runs;
    element.setAttribute("aria-busy", "true");
    const contents = await draw().catch((error) => errorBox(error, element.reload));
    if (run !== runs) return;
    const latest = html("div", flatten(contents));
    if (!latest.isEqualNode(drawn)) {
      drawn = latest.cloneNode(true);
      replaceKeepingFocus(element, [...latest.childNodes]);
    }
    element.removeAttribute("aria-busy");
  };
  element.reload();
  return element;
}

export function reloadAll() {
  return Promise.all([...document.querySelectorAll(".region")].map((element) => element.reload()));
}

/** A region with one page of a list, and buttons that lead to the others. */
export function pagedRegion({ size, load, draw, labels = ["Newer", "Older"] }) {
  let offset = 0;
  const turn = (pages) => async () => {
    offset += pages * size;
    await element.reload();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  };
  const element = region(async function page() {
    const items = await load({ offset, limit: size + 1 }); // one extra shows if more follow
    if (offset && !items.length) {
      offset -= size;
      return page();
    }
    const buttons = flatten(
      offset > 0 && button(`← ${labels[0]}`, turn(-1)),
      items.length > size && button(`${labels[1]} →`, turn(1)),
    );
    return [draw(items.slice(0, size)), buttons.length && html("div.pager", buttons)];
  });
  return element;
}

/** Make a change, say how it went, and show the result. `undo` is offered for a while. */
export async function applyChange(action, { done, undo } = {}) {
  try {
    await action();
    if (done) notify(done, undo && button("Undo", () => applyChange(undo, { done: "Undone." })));
    return true;
  } catch (error) {
    notify(error.message).classList.add("failed");
    return false;
  } finally {
    reloadAll();
  }
}

function notify(message, undoButton) {
  const notice = html("div.notice", html("span", message), undoButton);
  document.getElementById("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), 10_000);
  return notice;
}

/** Replace the children, and move the focus to the control with the same label or position. */
function replaceKeepingFocus(element, children) {
  const focusable = () => [...element.querySelectorAll(FOCUSABLE)];
  const focused = document.activeElement;
  const name = focused.ariaLabel ?? focused.textContent;
  const index = focusable().indexOf(focused);
  element.replaceChildren(...children);
  if (index < 0) return;
  const isSame = (candidate) => (candidate.ariaLabel ?? candidate.textContent) === name;
  const atSameIndex = focusable()[index];
  const sameControl = atSameIndex && isSame(atSameIndex) ? atSameIndex : focusable().find(isSame);
  (sameControl ?? atSameIndex)?.focus({ preventScroll: true });
}
