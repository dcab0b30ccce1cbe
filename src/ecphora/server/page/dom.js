// Builds elements. A string only ever becomes a text node, so stored text can't become markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** `html("a.chip", {href, onclick}, "text", child)`. The attributes can be left out. */
export function html(selector, ...contents) {
  return build((tag) => document.createElement(tag), selector, contents);
}

export function svg(selector, ...contents) {
  return build((tag) => document.createElementNS(SVG_NAMESPACE, tag), selector, contents);
}

export const byId = (id) => document.getElementById(id);

/** Children as one flat list, without the falsy values that `condition && child` leaves. */
export function flatten(...children) {
  return children.flat(Infinity).filter(Boolean);
}

function build(create, selector, contents) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (name === "style") {
      // The Content-Security-Policy forbids style attributes, but allows setting properties.
      for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...flatten(contents));
  return element;
}

const ICONS = {
  ask: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13ZM15.5 15.5 20 20",
  graph: "M3 9.5h5v5H3zM16 3.5h5v5h-5zM16 15.5h5v5h-5zM8 12c5 0 3-6 8-6M8 12c5 0 3 6 8 6",
  timeline: "M3 20h18M6 16v-4M10 16V5M14 16V9M18 16v-3",
  review: "M12 4v16M7 20h10M5 7h14M5 7l-3 7h6L5 7ZM19 7l-3 7h6l-3-7Z",
  learning: "M3 19c7 0 6-13 17-13M17 3l3.5 3L17 9",
  theme: "M20 14a8.5 8.5 0 1 1-10-10 6.5 6.5 0 0 0 10 10Z",
};

export function icon(name) {
  const outline = svg("path", { d: ICONS[name] });
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, outline);
}
