"""The classes of the records that a store holds.

Their prefixes and field names are the storage format, so never rename or remove one. A new field
needs a default, which is what older records are read with. "Format 1" in these files is the first
version of the storage format (see `FORMAT` in stores/base.py); its stores must still open.
"""
