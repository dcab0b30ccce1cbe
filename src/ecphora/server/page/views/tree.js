// Lays a neighbourhood out as a tree with a row for each leaf, so that nothing overlaps, even at
// a hub. The links that don't fit a tree are drawn across it.

import { call } from "../api.js";
import { linkWords } from "../format.js";

export const FAN = 8; // the branches of one node that are shown at a time

const HEIGHT = 46; // of a node, in pixels, as in graph.css
const COLUMNS = { width: 250, rootWidth: 190, gap: 136, row: 56, margin: 24 };
const OUTLINE = { width: 250, indent: 26, row: 76, margin: 16 };
const PLAIN_KINDS = ["involves", "co_occurs", "after", "happened_at"]; // the least telling last
const GLIMPSE = 2; // telling links that a closed neighbour of the root shows

const keyOf = (id) => id.toLowerCase();

/** The nodes and links of several answers to `graph`, as one. */
export class Web {
  nodes = new Map();
  links = [];
  isPartial = false;

  /** What is around a cue and around each open node, or null if the cue finds nothing. */
  static async around(cue, open) {
    const seeds = (await call("graph", { cue, depth: 0 })).nodes;
    if (!seeds.length) return null;
    const web = new Web();
    const root = seeds.length === 1 ? seeds[0] : { id: cue, text: cue, kind: "cue" };
    const recalled = seeds.filter((seed) => seed !== root);
    const links = recalled.map((seed) => ({ start: cue, end: seed.id, kind: "recalls" }));
    web.add({ nodes: [root, ...seeds], links });
    const graphs = [cue, ...open].map((each) => call("graph", { cue: each, depth: 1 }));
    for (const graph of await Promise.all(graphs)) web.add(graph);
    web.root = keyOf(root.id);
    return web;
  }

  add({ nodes, links, truncated = false }) {
    for (const node of nodes)
      this.nodes.set(keyOf(node.id), this.nodes.get(keyOf(node.id)) ?? node);
    for (const { start, end, kind } of links) {
      this.links.push({ start: keyOf(start), end: keyOf(end), kind });
    }
    this.isPartial ||= truncated;
  }

  /** One way to each neighbour, the most telling first. */
  waysFrom(id) {
    const isVerb = (way) => this.nodes.get(way.id).kind === "action";
    const ways = this.links
      .filter(({ start, end }) => start !== end && (start === id || end === id))
      .map(({ start, end, kind }) => ({
        id: start === id ? end : start,
        words: linkWords(kind, end === id),
        rank: PLAIN_KINDS.indexOf(kind),
      }))
      .sort((first, second) => isVerb(first) - isVerb(second) || first.rank - second.rank);
    return ways.filter((way, place) => ways.findIndex(({ id }) => id === way.id) === place);
  }
}

export function layOut(web, state, isNarrow) {
  const root = grow(web, state);
  const places = inOrder(root);
  if (isNarrow) placeAsOutline(places);
  else placeInColumns(places);
  const { margin } = isNarrow ? OUTLINE : COLUMNS;
  const branches = places.slice(1).map((place) => ({
    ends: [place.parent, place],
    outline: (isNarrow ? elbow : curve)(place.parent, place),
  }));
  return {
    places,
    branches,
    crossings: isNarrow ? [] : crossings(web, places),
    width: Math.max(...places.map((place) => place.x + place.width)) + 2 * margin,
    height: Math.max(...places.map((place) => place.y)) + HEIGHT + margin,
  };
}

/** Breadth first, so that each node hangs where it is nearest to the root. */
function grow(web, { open, fans }) {
  const root = { id: web.root, node: web.nodes.get(web.root), depth: 0, children: [] };
  const queue = [root];
  const taken = new Set([root.id]);
  for (const parent of queue) {
    parent.isOpen = parent === root || open.has(parent.id);
    let ways = web.waysFrom(parent.id).filter((way) => !taken.has(way.id));
    if (!parent.isOpen) {
      ways = ways.filter((way) => parent.depth === 1 && way.rank < 0).slice(0, GLIMPSE);
    }
    const shown = ways.slice(0, fans.get(parent.id) ?? FAN);
    const child = (fields) => ({ ...fields, parent, depth: parent.depth + 1, children: [] });
    for (const { id, words, rank } of shown) {
      taken.add(id);
      parent.children.push(child({ id, words, isPlain: rank >= 0, node: web.nodes.get(id) }));
    }
    queue.push(...parent.children);
    const hidden = ways.length - shown.length;
    if (hidden) parent.children.push(child({ hidden }));
  }
  return root;
}

function inOrder(place) {
  return [place, ...place.children.flatMap(inOrder)];
}

function placeInColumns(places) {
  const { width, rootWidth, gap, row, margin } = COLUMNS;
  const leaves = places.filter((place) => !place.children.length);
  leaves.forEach((leaf, number) => (leaf.y = margin + number * row));
  for (const place of places.toReversed()) {
    if (place.children.length) {
      // Level with the middle of its branches, unless that would put it out of sight.
      const [top, bottom] = [place.children[0].y, place.children.at(-1).y];
      place.y = Math.min((top + bottom) / 2, top + 3.5 * row);
    }
    place.x = margin + (place.depth && place.depth * (width + gap) + rootWidth - width);
    place.width = place.depth ? width : rootWidth;
  }
}

function placeAsOutline(places) {
  const { width, indent, row, margin } = OUTLINE;
  places.forEach((place, number) => {
    Object.assign(place, { x: margin + place.depth * indent, y: margin + number * row, width });
  });
}

const middle = (place) => place.y + HEIGHT / 2;
const right = (place) => place.x + place.width;

/** It bends early, to leave a level stretch for the link's words. */
function curve(parent, child) {
  const [x, from, to] = [right(parent), middle(parent), middle(child)];
  return `M${x} ${from} C${x + 26} ${from} ${x + 10} ${to} ${x + 40} ${to} H${child.x}`;
}

function elbow(parent, child) {
  return `M${parent.x + 12} ${parent.y + HEIGHT} V${middle(child) - 8} q0 8 8 8 H${child.x}`;
}

function crossings(web, places) {
  const shown = new Map(places.map((place) => [place.id, place]));
  return web.links
    .map(({ start, end }) => [shown.get(start), shown.get(end)])
    .filter(([one, other]) => one && other && one.parent !== other && other.parent !== one)
    .map((ends) => ({ ends, outline: arc(...ends.toSorted((one, other) => one.x - other.x)) }));
}

function arc(near, far) {
  const [x, from, to] = [right(near), middle(near), middle(far)];
  if (near.x === far.x) return `M${x} ${from} C${x + 44} ${from} ${x + 44} ${to} ${x} ${to}`;
  return `M${x} ${from} C${x + 70} ${from} ${far.x - 70} ${to + 12} ${far.x} ${to + 12}`;
}
