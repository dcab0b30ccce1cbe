"""Which remote a repository is a clone of, however its URL is spelled."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from ecphora.projects.git_files import read_config
from ecphora.settings import digest

_MAX_RENAME_SECONDS = 0.5  # between git's writing of a config and its renaming it; hand-set


def remote_of(git_folder: Path) -> str | None:
    """A digest of the address of `origin`, or else of a remote named for its host, like `github`.

    No other remote counts. Forks share an `upstream`, and so do projects from one template.
    """
    addresses = {
        name.removeprefix("remote.").removesuffix(".url"): _address(url, git_folder)
        for name, url in read_config(git_folder).items()
        if name.startswith("remote.") and name.endswith(".url") and url
    }
    named_for_hosts = [name for name, (host, _) in addresses.items() if name in host.split(".")]
    for name in ("origin", *named_for_hosts):
        if name in addresses:
            return digest(*addresses[name])
    return None


def is_unpacked(git_folder: Path) -> bool:
    """Whether the config came from an archive, in which case anyone could have written its remote.

    Unpacking sets a file's modification time back, but can't set the time of its last change.
    """
    try:
        status = (git_folder / "config").stat()
    except OSError:
        return False
    lag = status.st_ctime - status.st_mtime
    # On Windows `st_ctime` is the time of creation, so it is usually the earlier.
    return (lag if os.name == "nt" else abs(lag)) > _MAX_RENAME_SECONDS


def _address(url: str, git_folder: Path) -> tuple[str, str]:
    """The host and the path, without scheme, credentials or ".git". A folder has no host."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme.lower() != "file":
        authority, _, path = rest.partition("/")
        host, path = authority.rpartition("@")[2], unquote(path.partition("?")[0])
        # A server's ssh port says nothing of its web port. Two web ports may be two servers.
        host = re.sub(r":(80|443)$" if scheme.lower().startswith("http") else r":\d*$", "", host)
    elif not has_scheme and (scp_like := re.match(r"(?:[^/]*@)?(\[.+\]|[^/:\\]{2,}):(.*)", url)):
        host, path = scp_like.groups()
    else:
        folder = git_folder.parent / (unquote(rest) if has_scheme else url)
        host, path = "", os.path.normcase(os.path.normpath(folder)).replace("\\", "/")
    return host.lower(), path.strip("/").removesuffix(".git").rstrip("/")
