"""Read the transcripts that coding agents keep.

A client's reader tells a `Recorder` what it finds, and that makes a `Conversation` of what hooks
would have kept. `writer.py` stores it in its project's brain.
"""

from ecphora.importers.transcripts import claude_code

FORMATS = [claude_code.FORMAT]
