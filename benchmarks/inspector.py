"""Does each view of the inspector open on a large brain as it does on a small one?

    python -m benchmarks.inspector DATA FOLDER [--memories N] [--rounds N]

A view's time runs from the change of address until all its parts are drawn, in Chromium. Its bytes
are those of the API's replies. The two brains take turns, each behind its own `ecphora ui`.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import expect

from benchmarks import filler
from tests.browser import chromium, settle

SMALL_SIZE = 1000  # memories
CUE = "why did the deployment fail?"
HUB = "user"  # the speaker of over a third of the memories

# JavaScript that opens a view, and returns [milliseconds until it is drawn, bytes fetched].
OPEN_VIEW = """async (address) => {
  performance.clearResourceTimings();
  const started = performance.now();
  location.hash = address;
  await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  while (document.querySelector("[aria-busy]")) await new Promise(requestAnimationFrame);
  const replies = performance.getEntriesByType("resource");
  const bytes = replies.reduce((sum, reply) => sum + reply.encodedBodySize, 0);
  return [performance.now() - started, bytes];
}"""


def view_addresses(store):
    with filler.open_brain(store) as brain:
        memory = next(brain.memories(who=HUB, newest_first=True, limit=1))
    views = {
        "ask, latest": ("ask", {}),
        "ask, why": ("ask", {"q": CUE}),
        "graph, hub": ("graph", {"q": HUB}),
        "timeline": ("timeline", {}),
        "timeline, day": ("timeline", {"period": memory.at.date()}),
        "memory": ("memory", {"id": memory.id}),
        "review": ("review", {}),
        "learning": ("learning", {}),
    }
    return {name: f"#/{view}?{urlencode(query)}" for name, (view, query) in views.items()}


@contextmanager
def inspector(browser, store):
    command = [sys.executable, "-m", "ecphora", "ui", "--store", store, "--brain", "default"]
    with subprocess.Popen([*command, "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            page = browser.new_page()
            announced = json.loads(server.stdout.readline())
            page.goto(announced["link"])
            page.goto(f"{announced['url']}/#/review")
            expect(page.locator("#size")).to_contain_text("memories")
            settle(page)
            yield page
        finally:
            server.terminate()


def measure(stores, rounds):
    """For each view, the [milliseconds, bytes] of each round on the small and the large store.

    An extra first round warms up, and is dropped.
    """
    addresses_by_store = [view_addresses(store) for store in stores]
    runs_by_view = defaultdict(lambda: ([], []))
    with (
        chromium() as browser,
        inspector(browser, stores[0]) as small,
        inspector(browser, stores[1]) as large,
    ):
        for _ in range(rounds + 1):
            for view in addresses_by_store[0]:
                for page, store_addresses, runs in zip(
                    (small, large), addresses_by_store, runs_by_view[view], strict=True
                ):
                    runs.append(page.evaluate(OPEN_VIEW, store_addresses[view]))
                    assert runs[-1][1], f"{view} loaded nothing"
                    assert not page.get_by_role("alert").count(), f"{view} failed"
    return {view: (small[1:], large[1:]) for view, (small, large) in runs_by_view.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with (
        filler.scratch_copy(options.folder, options.data, SMALL_SIZE) as small,
        filler.scratch_copy(options.folder, options.data, options.memories) as large,
    ):
        runs_by_view = measure([small, large], options.rounds)
    print(f"| View | {SMALL_SIZE:,} memories | {options.memories:,} memories | Ratio of times |")
    print("|---|---|---|---|")
    for view, small_and_large in runs_by_view.items():
        times = [median(time for time, _ in runs) for runs in small_and_large]
        sizes = [median(size for _, size in runs) / 1000 for runs in small_and_large]
        cells = [f"{time:.0f} ms, {size:.0f} KB" for time, size in zip(times, sizes, strict=True)]
        print(f"| {view} | {' | '.join(cells)} | {times[1] / times[0]:.1f} |")


if __name__ == "__main__":
    main()
