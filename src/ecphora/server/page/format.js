// Numbers and times as people read them. A time stays in the brain's zone, in which it came.

export const percent = (share) => `${Math.round(share * 100)}%`;

export function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export const memoriesCounted = (number) => counted(number, "memory", "memories");

/** The day of an ISO time, or the first day of "2026" or "2026-03", as midnight in UTC. */
export const midnight = (iso) => new Date(`${`${iso}-01-01`.slice(0, 10)}T00:00Z`);

export function dated(iso, parts) {
  return midnight(iso).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });
}

export const shortDay = (iso) => dated(iso, { day: "numeric", month: "short" });
export const day = (iso) => dated(iso, { day: "numeric", month: "short", year: "numeric" });
export const hour = (iso) => iso.slice(11, 16);
export const moment = (iso) => `${day(iso)}, ${hour(iso)}`;

/** "caused_by" as "caused by". */
const spaced = (name) => name.replaceAll("_", " ");

const BACKWARDS = {
  after: "before",
  at_location: "place of",
  before: "after",
  caused_by: "leads to",
  contains: "part of",
  enables: "enabled by",
  happened_at: "time of",
  has_property: "property of",
  involves: "mentioned in",
  is_a: "includes",
  leads_to: "caused by",
  prevents: "prevented by",
  refines: "refined by",
  requires: "required by",
  resolved_by: "resolves",
  supersedes: "superseded by",
};
const MUTUAL = ["co_occurs", "contradicts", "related_to", "same_as", "similar_to"];

/** The words for a kind of link, read from its start or else from its end. */
export function linkWords(kind, isReversed = false) {
  if (!isReversed || MUTUAL.includes(kind)) return spaced(kind);
  return Object.hasOwn(BACKWARDS, kind) ? BACKWARDS[kind] : `← ${spaced(kind)}`;
}

export function clipped(text, longest) {
  return text.length > longest ? `${text.slice(0, longest).trimEnd()}…` : text;
}
