// Formats numbers, times and links. Times stay in the brain's time zone, not the browser's.

export const percent = (share) => `${Math.round(share * 100)}%`;

export function countText(number, singular, plural = `${singular}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? singular : plural}`;
}

export const memoriesText = (number) => countText(number, "memory", "memories");

/** The day of an ISO time, or the first day of "2026" or "2026-03", as midnight in UTC. */
export const midnight = (iso) => new Date(`${`${iso}-01-01`.slice(0, 10)}T00:00Z`);

export function formatDate(iso, parts) {
  return midnight(iso).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });
}

export const shortDay = (iso) => formatDate(iso, { day: "numeric", month: "short" });
export const day = (iso) => formatDate(iso, { day: "numeric", month: "short", year: "numeric" });
export const hour = (iso) => iso.slice(11, 16);
export const moment = (iso) => `${day(iso)}, ${hour(iso)}`;

/** "caused_by" as "caused by". */
const withSpaces = (name) => name.replaceAll("_", " ");

const REVERSED_LINK_WORDS = {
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
const SYMMETRIC_LINKS = ["co_occurs", "contradicts", "related_to", "same_as", "similar_to"];

/** The words for a kind of link, or with `isReversed` for the same link read backwards. */
export function linkWords(kind, isReversed = false) {
  if (!isReversed || SYMMETRIC_LINKS.includes(kind)) return withSpaces(kind);
  return Object.hasOwn(REVERSED_LINK_WORDS, kind)
    ? REVERSED_LINK_WORDS[kind]
    : `← ${withSpaces(kind)}`;
}

export function truncate(text, maxLength) {
  return text.length > maxLength ? `${text.slice(0, maxLength).trimEnd()}…` : text;
}
