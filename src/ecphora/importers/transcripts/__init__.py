"""Read the transcripts that coding agents keep.

A client's reader tells a `Recorder` what it finds, and that makes a `Conversation` of what hooks
would have kept. `writer.py` stores it in its project's brain.
"""

from ecphora.importers.transcripts import claude_code, claude_notes, codex, gemini, opencode

FORMATS = [codex.FORMAT, gemini.FORMAT, claude_code.FORMAT, claude_notes.FORMAT, opencode.FORMAT]
