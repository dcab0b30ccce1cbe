"""What the verbs of a brain return: frozen, plain data."""
