"""What a text claims, kept so that a later text can be seen to change it."""

import msgspec


class Claim(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    subject: str
