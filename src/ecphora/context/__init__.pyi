from .assemble import assemble, profile, recap

__all__ = ["assemble", "profile", "recap"]
