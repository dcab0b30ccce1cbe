// All that says what is on show is in the address, as in #/ask?brain=shop&q=backups.

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "ask", query: new URLSearchParams(query) };
}

/** The address of a view, in the present brain unless another is named. */
export function to(view, values = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ brain: here().query.get("brain"), ...values })) {
    for (const each of [value].flat()) if (each) query.append(name, each);
  }
  return `#/${view}?${query}`;
}

export function go(view, values) {
  location.hash = to(view, values);
}

/** Change the address without drawing the view again or adding to the browser's history. */
export function note(values) {
  history.replaceState(null, "", to(here().view, values));
}
