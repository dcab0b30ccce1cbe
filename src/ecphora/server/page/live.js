// Keeps the page up to date as agents write.

import { changes } from "./api.js";
import { byId } from "./dom.js";

const RETRY_MS = 2000;
const MIN_RELOAD_GAP_MS = 700; // so that a flood of writes can't swamp the server

export const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

let following = null; // the AbortController of the open stream

export function stopFollowing() {
  following?.abort();
  showStatus("");
}

/** Call `reload` after each change to the current brain, until another brain is followed. */
export async function follow(reload) {
  stopFollowing();
  following = new AbortController();
  const { signal } = following;
  const reloadSoon = throttle(reload);
  while (!signal.aborted) {
    try {
      for await (const _ of changes(signal)) {
        showStatus("Live");
        reloadSoon(); // on "ready" too, since changes made while offline are not sent again
      }
    } catch {
      // The views show their own errors, so just reconnect.
    }
    if (!signal.aborted) showStatus("Offline");
    await pause(RETRY_MS);
  }
}

function showStatus(state) {
  byId("live").textContent = state;
  byId("live").className = state.toLowerCase();
}

/** Wrap a task so that runs never overlap. Calls made during a run cause just one more run. */
function throttle(task) {
  let isWanted = false;
  let isRunning = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await task();
      await pause(MIN_RELOAD_GAP_MS);
    }
    isRunning = false;
  };
}
