"""What is kept of a coding agent's conversation, as hooks hear it and as its transcript gives it.

Both doors must keep a turn in the very same words, since that is how a brain knows that it has the
turn already. A hook loads this on every event, so anything slow is imported where it is used.
"""
