"""Keep a store's password out of a client's settings, which others can read, as they can `ps`."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ecphora.errors import InputError
from ecphora.private_files import private_file
from ecphora.settings import data_folder, digest


class Password(NamedTuple):
    """A password that was taken out of a URL, and the file that the URL names instead."""

    path: Path
    text: str

    def save(self) -> None:
        try:
            with private_file(self.path) as file:
                file.write(self.text.encode())
        except OSError as error:
            raise InputError(f"{self.path} can't be written: {error.strerror}.") from None


def without_password(url: str) -> tuple[str, Password | None]:
    """A URL that opens the same store once the password has been saved."""
    scheme, _, rest = url.strip().partition("://")
    credentials, _, place = rest.rpartition("@")
    username, _, password = credentials.partition(":")
    if not password:
        return url, None
    bare = f"{scheme}://{username}@{place}" if username else f"{scheme}://{place}"
    path = data_folder() / "passwords" / digest(bare)
    joint = "&" if "?" in place else "?"
    return f"{bare}{joint}password_file={quote(str(path))}", Password(path, unquote(password))
