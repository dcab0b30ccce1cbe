// The HTTP API: calls, the token, and the stream of a brain's changes.

import { currentAddress } from "./address.js";

const TOKEN_KEY = "ecphora-token";

/** What the caller may do, as /v1/access last gave it. */
export const access = { brains: [], default: "", write: false, erase: false };

class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const brainName = () => currentAddress().query.get("brain") ?? access.default;

// A token lasts as long as the tab.
export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, encodeURI(token.trim()));

/** Take the token that `ecphora ui` put in the link, so that no bookmark holds it. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  keepToken(token);
  history.replaceState(null, "", "#/");
  return true;
}

export async function readAccess() {
  Object.assign(access, await (await request("v1/access")).json());
}

/** Run an operation on the current brain. */
export async function call(operation, values = {}) {
  const body = JSON.stringify(values);
  return (await request(routeTo(operation), { method: "POST", body })).json();
}

/** Read the server-sent events. Yields "ready", then "change" whenever the brain changes. */
export async function* changes(signal) {
  const response = await request(routeTo("events"), { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partialEvent = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const events = (partialEvent + part.value).split("\n\n");
    partialEvent = events.pop();
    if (events.some((event) => event.startsWith("event: ready"))) yield "ready";
    if (events.some((event) => event.startsWith("data:"))) yield "change";
  }
}

function routeTo(name) {
  return `v1/${name}?${new URLSearchParams({ brain: brainName() })}`;
}

async function request(route, options = {}) {
  const headers = { "Content-Type": "application/json" };
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`;
  const response = await fetch(route, { ...options, headers }).catch(() => {
    throw new ApiError("The server is not answering. Is `ecphora ui` still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("locked"));
  const { message } = await response.json().catch(() => ({}));
  throw new ApiError(message ?? `The server failed (${response.status}).`, response.status);
}
