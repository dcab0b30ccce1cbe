"""Read the transcripts that coding agents keep."""

from ecphora.importers.json_formats import json_format
from ecphora.importers.transcripts.claude_code import is_transcript_line, read_transcript

_CLAUDE_CODE = json_format("claude-code", is_transcript_line, read_transcript)
FORMATS = [_CLAUDE_CODE._replace(read=json_format("", lambda line: True, read_transcript).read)]
