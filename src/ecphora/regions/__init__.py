"""Five stores named after regions of the brain, built on the public API of `Brain`.

Each works on its own, or can be given a `Brain` that all five then share.
"""

from ecphora.regions.associations import AssociationCortex
from ecphora.regions.cache import PrefrontalCache
from ecphora.regions.keyed import Amygdala, Hippocampus
from ecphora.regions.procedures import Cerebellum

__all__ = ["Amygdala", "AssociationCortex", "Cerebellum", "Hippocampus", "PrefrontalCache"]
