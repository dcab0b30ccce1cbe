// Lays out the graph around a cue as a tree, with one row for each leaf so that nothing overlaps.
// Links that the tree has no branch for are drawn across it, as "cross links".
//
// An "item" is a box in the tree. It has a `node` of the graph, a `parent`, `children` and a
// position. An item with a `hidden` count, and no node, is the "N more" button.

import { call } from "../api.js";
import { linkWords } from "../format.js";

export const CHILDREN_PER_PAGE = 8; // "N more" shows this many more children of a node

const NODE_HEIGHT = 46; // in pixels, as in graph.css
// Sizes in pixels, for wide screens (columns) and for narrow ones (an indented outline).
const COLUMNS = { width: 250, rootWidth: 190, gap: 136, row: 56, margin: 24 };
const OUTLINE = { width: 250, indent: 26, row: 76, margin: 16 };
// Links that say little, the weakest last. Any other kind, such as caused_by, gets a `rank` of -1.
const WEAK_LINK_KINDS = ["involves", "co_occurs", "after", "happened_at"];
const MAX_PREVIEW_CHILDREN = 2; // a closed child of the root shows this many of its strong links

const keyOf = (id) => id.toLowerCase();

/** The nodes and links from several calls of the `graph` operation, merged. */
export class Subgraph {
  nodes = new Map();
  links = [];
  isPartial = false;

  /** What is around a cue and around each open node, or null if the cue finds nothing. */
  static async around(cue, open) {
    const seeds = (await call("graph", { cue, depth: 0 })).nodes;
    if (!seeds.length) return null;
    const subgraph = new Subgraph();
    const root = seeds.length === 1 ? seeds[0] : { id: cue, text: cue, kind: "cue" };
    const recalled = seeds.filter((seed) => seed !== root);
    const links = recalled.map((seed) => ({ start: cue, end: seed.id, kind: "recalls" }));
    subgraph.add({ nodes: [root, ...seeds], links });
    const graphs = [cue, ...open].map((start) => call("graph", { cue: start, depth: 1 }));
    for (const graph of await Promise.all(graphs)) subgraph.add(graph);
    subgraph.root = keyOf(root.id);
    return subgraph;
  }

  add({ nodes, links, truncated = false }) {
    for (const node of nodes)
      this.nodes.set(keyOf(node.id), this.nodes.get(keyOf(node.id)) ?? node);
    for (const { start, end, kind } of links) {
      this.links.push({ start: keyOf(start), end: keyOf(end), kind });
    }
    this.isPartial ||= truncated;
  }

  /** Each neighbour once, with the words of its strongest link. Verbs and weak links come last. */
  neighboursOf(id) {
    const isVerb = (neighbour) => this.nodes.get(neighbour.id).kind === "action";
    const neighbours = this.links
      .filter(({ start, end }) => start !== end && (start === id || end === id))
      .map(({ start, end, kind }) => ({
        id: start === id ? end : start,
        words: linkWords(kind, end === id),
        rank: WEAK_LINK_KINDS.indexOf(kind),
      }))
      .sort((first, second) => isVerb(first) - isVerb(second) || first.rank - second.rank);
    const firstIndexOf = (neighbour) => neighbours.findIndex(({ id }) => id === neighbour.id);
    return neighbours.filter((neighbour, index) => firstIndexOf(neighbour) === index);
  }
}

export function layOut(subgraph, state, isNarrow) {
  const root = buildTree(subgraph, state);
  const items = inOrder(root);
  if (isNarrow) placeAsOutline(items);
  else placeInColumns(items);
  const { margin } = isNarrow ? OUTLINE : COLUMNS;
  const branches = items.slice(1).map((item) => ({
    ends: [item.parent, item],
    pathData: (isNarrow ? elbow : curve)(item.parent, item),
  }));
  return {
    items,
    branches,
    crossLinks: isNarrow ? [] : crossLinks(subgraph, items),
    width: Math.max(...items.map((item) => item.x + item.width)) + 2 * margin,
    height: Math.max(...items.map((item) => item.y)) + NODE_HEIGHT + margin,
  };
}

/** Breadth first, so that each node hangs where it is nearest to the root. */
function buildTree(subgraph, { open, childLimits }) {
  const root = {
    id: subgraph.root,
    node: subgraph.nodes.get(subgraph.root),
    depth: 0,
    children: [],
  };
  const queue = [root];
  const placedIds = new Set([root.id]);
  for (const parent of queue) {
    parent.isOpen = parent === root || open.has(parent.id);
    let neighbours = subgraph
      .neighboursOf(parent.id)
      .filter((neighbour) => !placedIds.has(neighbour.id));
    if (!parent.isOpen) {
      const strong = neighbours.filter((neighbour) => neighbour.rank < 0);
      neighbours = parent.depth === 1 ? strong.slice(0, MAX_PREVIEW_CHILDREN) : [];
    }
    const shown = neighbours.slice(0, childLimits.get(parent.id) ?? CHILDREN_PER_PAGE);
    const child = (fields) => ({ ...fields, parent, depth: parent.depth + 1, children: [] });
    for (const { id, words, rank } of shown) {
      placedIds.add(id);
      parent.children.push(child({ id, words, isPlain: rank >= 0, node: subgraph.nodes.get(id) }));
    }
    queue.push(...parent.children);
    const hidden = neighbours.length - shown.length;
    if (hidden) parent.children.push(child({ hidden }));
  }
  return root;
}

function inOrder(item) {
  return [item, ...item.children.flatMap(inOrder)];
}

function placeInColumns(items) {
  const { width, rootWidth, gap, row, margin } = COLUMNS;
  const leaves = items.filter((item) => !item.children.length);
  leaves.forEach((leaf, number) => (leaf.y = margin + number * row));
  for (const item of items.toReversed()) {
    if (item.children.length) {
      // Level with the middle of its branches, unless that would put it out of sight.
      const [top, bottom] = [item.children[0].y, item.children.at(-1).y];
      item.y = Math.min((top + bottom) / 2, top + 3.5 * row);
    }
    item.x = margin + (item.depth && item.depth * (width + gap) + rootWidth - width);
    item.width = item.depth ? width : rootWidth;
  }
}

function placeAsOutline(items) {
  const { width, indent, row, margin } = OUTLINE;
  items.forEach((item, number) => {
    Object.assign(item, { x: margin + item.depth * indent, y: margin + number * row, width });
  });
}

const middle = (item) => item.y + NODE_HEIGHT / 2;
const right = (item) => item.x + item.width;

/** The SVG path from a parent to its child. It bends early, to leave room for the link's words. */
function curve(parent, child) {
  const [x, from, to] = [right(parent), middle(parent), middle(child)];
  return `M${x} ${from} C${x + 26} ${from} ${x + 10} ${to} ${x + 40} ${to} H${child.x}`;
}

function elbow(parent, child) {
  return `M${parent.x + 12} ${parent.y + NODE_HEIGHT} V${middle(child) - 8} q0 8 8 8 H${child.x}`;
}

function crossLinks(subgraph, items) {
  const shown = new Map(items.map((item) => [item.id, item]));
  return subgraph.links
    .map(({ start, end }) => [shown.get(start), shown.get(end)])
    .filter(([one, other]) => one && other && one.parent !== other && other.parent !== one)
    .map((ends) => ({ ends, pathData: arc(...ends.toSorted((one, other) => one.x - other.x)) }));
}

function arc(near, far) {
  const [x, from, to] = [right(near), middle(near), middle(far)];
  if (near.x === far.x) return `M${x} ${from} C${x + 44} ${from} ${x + 44} ${to} ${x} ${to}`;
  return `M${x} ${from} C${x + 70} ${from} ${far.x - 70} ${to + 12} ${far.x} ${to + 12}`;
}
