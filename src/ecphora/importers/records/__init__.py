"""Read tables, and JSON in no known product's format. Each row or record is kept whole.

`record.py` makes the memory, and `tables.py` and `json_records.py` find the records in a file.
"""

from ecphora.importers.files import Format
from ecphora.importers.records.duplicates import with_duplicates_told
from ecphora.importers.records.json_records import read_json
from ecphora.importers.records.tables import read_table

FORMATS = [
    Format("json", "json", lambda file: True, lambda file: with_duplicates_told(read_json(file))),
    Format("csv", "csv", lambda file: True, lambda file: with_duplicates_told(read_table(file))),
]
