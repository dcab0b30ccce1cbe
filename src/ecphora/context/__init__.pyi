from .assemble import assemble

__all__ = ["assemble"]
