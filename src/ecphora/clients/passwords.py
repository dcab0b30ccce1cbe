"""Move the password in a store's URL into a file that only the user can read.

Left in the URL, the password would show in the client's settings file and in the output of `ps`.
"""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ecphora.errors import InputError
from ecphora.private_files import private_file
from ecphora.settings import data_folder, digest


class Password(NamedTuple):
    """A password that was removed from a URL, and the path of the file to save it in."""

    path: Path
    text: str

    def save(self) -> None:
        try:
            with private_file(self.path) as file:
                file.write(self.text.encode())
        except OSError as error:
            raise InputError(f"{self.path} can't be written: {error.strerror}.") from None


def without_password(url: str) -> tuple[str, Password | None]:
    """Replace a URL's password with a `password_file` option. Returns the URL and any password.

    The new URL works only after `Password.save` has been called.
    """
    scheme, _, rest = url.strip().partition("://")
    credentials, _, host_and_path = rest.rpartition("@")
    username, _, password = credentials.partition(":")
    if not password:
        return url, None
    stripped_url = (
        f"{scheme}://{username}@{host_and_path}" if username else f"{scheme}://{host_and_path}"
    )
    path = data_folder() / "passwords" / digest(stripped_url)
    separator = "&" if "?" in host_and_path else "?"
    return f"{stripped_url}{separator}password_file={quote(str(path))}", Password(
        path, unquote(password)
    )
