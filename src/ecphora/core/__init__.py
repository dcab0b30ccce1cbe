"""What every feature stands on: an `Engine`, with a `View` to read and a `Draft` to write.

`stores` keep records, `indexes` follow a store's feed of changes, `models` embed text, and
`records` defines the records that the indexes read.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
