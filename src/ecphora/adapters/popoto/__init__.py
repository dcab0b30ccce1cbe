"""Memory for your own Popoto models: three fields and a mixin. Needs the `popoto` extra."""

from ecphora.adapters.popoto.fields import ReplayField, SalienceField, StrengthField
from ecphora.adapters.popoto.recallable import RecallableMixin

__all__ = ["RecallableMixin", "ReplayField", "SalienceField", "StrengthField"]
