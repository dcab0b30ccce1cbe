"""Reading plain text: words, names, dates and causes. Pure functions, with no model."""
