// Reads and writes the address, which holds the view and its state: #/ask?brain=shop&q=backups.

export function currentAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "ask", query: new URLSearchParams(query) };
}

/** The address of a view, in the current brain unless another is named. */
export function addressOf(view, values = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({
    brain: currentAddress().query.get("brain"),
    ...values,
  })) {
    for (const item of [value].flat()) if (item) query.append(name, item);
  }
  return `#/${view}?${query}`;
}

export function navigate(view, values) {
  location.hash = addressOf(view, values);
}

/** Change the address without drawing the view again or adding to the browser's history. */
export function replaceAddress(values) {
  history.replaceState(null, "", addressOf(currentAddress().view, values));
}
