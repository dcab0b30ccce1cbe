from .concepts import Concepts

__all__ = ["Concepts"]
