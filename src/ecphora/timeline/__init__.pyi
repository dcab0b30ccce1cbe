from .activity import activity, episodes
from .timeline import timeline

__all__ = ["activity", "episodes", "timeline"]
