// Keeps the page up to date as agents write.

import { changes } from "./api.js";
import { byId } from "./dom.js";

const RETRY_AFTER = 2000; // milliseconds
const REST = 700; // between reloads, so that a flood of writes can't swamp the server

export const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

let following = null;

export function stopFollowing() {
  following?.abort();
  show("");
}

/** Call `reload` after each change to the present brain, until another brain is followed. */
export async function follow(reload) {
  stopFollowing();
  following = new AbortController();
  const { signal } = following;
  const reloadSoon = oneAtATime(reload);
  while (!signal.aborted) {
    try {
      for await (const _ of changes(signal)) {
        show("Live");
        reloadSoon(); // on "ready" too, since nothing is replayed after a break
      }
    } catch {
      // The views say what is wrong. Here it is enough to try again.
    }
    if (!signal.aborted) show("Offline");
    await pause(RETRY_AFTER);
  }
}

function show(state) {
  byId("live").textContent = state;
  byId("live").className = state.toLowerCase();
}

function oneAtATime(task) {
  let isWanted = false;
  let isRunning = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await task();
      await pause(REST);
    }
    isRunning = false;
  };
}
