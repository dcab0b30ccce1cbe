"""Read mail, as a memory for each message and an episode for each thread.

`mailboxes.py` splits a file into messages, `mime.py` decodes each, `history.py` takes off the
earlier messages that it quotes, and `reading.py` makes the items. `once.py` stores each only once.
"""
