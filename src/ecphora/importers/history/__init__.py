"""Read a git repository's commits, each once, however often it is amended or rebased."""
