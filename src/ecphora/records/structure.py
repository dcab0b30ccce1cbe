"""The causes and relations that a text states."""

import msgspec


class Structure(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
