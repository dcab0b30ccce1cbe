from .scratchpad import Working

__all__ = ["Working"]
