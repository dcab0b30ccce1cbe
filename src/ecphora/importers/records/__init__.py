"""Read tables, and JSON in no known product's format. Each row or record is kept whole."""

from ecphora.importers.files import Format
from ecphora.importers.records.json_records import read_json
from ecphora.importers.records.tables import read_table

FORMATS = [
    Format("json", "json", lambda file: True, read_json),
    Format("csv", "csv", lambda file: True, read_table),
]
