"""Keep a file that can't be read from ending the import."""

from collections.abc import Callable, Iterator

from ecphora.errors import InputError
from ecphora.importers.files import ENCODING_ADVICE, READ_ERRORS
from ecphora.importers.items import Item, Skipped

_SKIPPABLE_ERRORS: tuple[type[Exception], ...] = (InputError, *READ_ERRORS)
# Damage can make a parser raise anything. The tests empty this, so that no fault hides behind it.
UNFORESEEN_ERRORS: tuple[type[Exception], ...] = (Exception,)


def skip_on_error(place: str, read_items: Callable[[], Iterator[Item]]) -> Iterator[Item]:
    """The items of one file. An error becomes a `Skipped` item, so that the import goes on."""
    try:
        yield from read_items()
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02X} is not valid in the detected encoding"
        yield Skipped(place, f"{cause}, so the file was not read to its end; {ENCODING_ADVICE}")
    except MemoryError:
        yield Skipped(place, "there is not enough memory to read it to its end")
    except _SKIPPABLE_ERRORS as error:
        yield Skipped(place, getattr(error, "strerror", None) or str(error))
    except UNFORESEEN_ERRORS as error:
        yield Skipped(place, f"its reader failed on it ({type(error).__name__}: {error!s:.200})")
