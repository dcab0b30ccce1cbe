"""The parts of a brain that have verbs of their own: `brain.working`, `brain.skills` and so on."""
