"""A brain's in-memory search index, as numpy arrays, and the snapshots that save it to a file.

Start with index.py. The index is built only from the store's change feed (the list of changed
records, in order), so it can always be rebuilt. It holds hashes of words and names, never text.
"""
