"""Read notes, section by section, and keep their memories in step with the files."""

from ecphora.importers.files import Format
from ecphora.importers.notes.reading import read_document

FORMATS = [Format("text", "text", lambda file: True, read_document)]
