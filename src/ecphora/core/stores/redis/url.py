"""Parse the URL of a Valkey or Redis store. No error message quotes what could be a password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from ecphora.errors import InputError

_USES_TLS = {"redis": False, "valkey": False, "rediss": True, "valkeys": True}
_TLS_FILE_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_OPTIONS = (
    "cluster",
    "replicas",
    "durable",
    "timeout",
    "prefix",
    "db",
    "password_file",
    *_TLS_FILE_OPTIONS,
)
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DEFAULT_PORT = 6379
_DEFAULT_PREFIX = "ecphora"
# A commit can be resent for up to twice the timeout. That must be less than RETRY_SECONDS in
# lua/commit.lua, after which the server may no longer recognise the commit as a repeat.
_MAX_TIMEOUT_SECONDS = 240
_SYNTAX_HINT = "Write it as redis://[user:password@]host[:port][/database][?option=value]."


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}"


@dataclass(frozen=True)
class Url:
    scheme: str
    address: Address
    database: int
    username: str
    password: str = field(repr=False)
    cluster: bool  # the URL says that this is a cluster; if false, the server is asked
    replicas: int | None  # how many replicas must confirm a write; None for all of them
    durable: bool  # refuse a write that a crash of the server would lose
    timeout: float  # seconds for which a call is retried
    prefix: str  # the start of every key, so that several stores can share a server
    tls_files: dict[str, str]  # the paths of certificates and keys, by the name of their option

    @property
    def tls(self) -> bool:
        return _USES_TLS[self.scheme]

    @property
    def location(self) -> str:
        """A URL that identifies the store, without credentials or connection options."""
        prefix = "" if self.prefix == _DEFAULT_PREFIX else f"?prefix={self.prefix}"
        return f"{self.scheme}://{self.address}/{self.database}{prefix}"


def parse_url(text: str) -> Url:
    scheme, _, rest = text.strip().partition("://")
    scheme = scheme.lower()
    if scheme not in _USES_TLS:
        raise InputError("A server's URL starts with redis://, rediss://, valkey:// or valkeys://.")

    # Cut at the last "@" first: people paste passwords with "/", "?" and "#" unescaped.
    credentials, _, rest = rest.rpartition("@")
    if re.search(r"\?\w+=", credentials):  # the "@" may be in an option: host?password_file=a@b
        raise InputError("The store's URL is ambiguous. Write ? in a password as %3F, @ as %40.")
    username, _, password = credentials.partition(":")
    address, path, options = _parse_after_credentials(rest)

    prefix = options.get("prefix", _DEFAULT_PREFIX)
    if not re.fullmatch(r"[\w.:-]{1,64}", prefix, re.ASCII):
        raise InputError("The URL's prefix must be 1 to 64 letters, digits and _ . : - marks.")
    tls_files = {name: options[name] for name in _TLS_FILE_OPTIONS if name in options}
    if tls_files and not _USES_TLS[scheme]:
        raise InputError(f"The URL names certificates, so it must start with {scheme}s://.")

    replicas = options.get("replicas")
    return Url(
        scheme=scheme,
        address=address,
        database=_parse_whole_number("database", options.get("db") or path or "0"),
        username=unquote(username),
        password=unquote(password) or _read_password(options.get("password_file")),
        cluster=_parse_boolean("cluster", options.get("cluster", "false")),
        replicas=None if replicas is None else _parse_whole_number("replicas", replicas),
        durable=_parse_boolean("durable", options.get("durable", "true")),
        timeout=_parse_timeout(options.get("timeout", "10")),
        prefix=prefix,
        tls_files=tls_files,
    )


def _parse_after_credentials(rest: str) -> tuple[Address, str, dict[str, str]]:
    """The address, path and options in a text such as "host:6379/0?timeout=5"."""
    try:
        parts = urlsplit(f"//{rest}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")  # the socket does this too, so report a bad host name here
    except ValueError:
        raise InputError(f"The store's URL has a bad host or port. {_SYNTAX_HINT}") from None
    if not host:
        raise InputError(f"The store's URL names no host. {_SYNTAX_HINT}")
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    if not options.keys() <= set(_OPTIONS):
        raise InputError(f"The store's URL has an unknown option. Use {', '.join(_OPTIONS)}.")
    return Address(host, _DEFAULT_PORT if port is None else port), parts.path.strip("/"), options


def _read_password(file: str | None) -> str:
    try:
        return Path(file).expanduser().read_text("utf-8-sig").rstrip("\r\n") if file else ""
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or "it is not text"
        raise InputError(f"The URL's password_file, {file}, can't be read: {reason}.") from None


def _parse_boolean(name: str, value: str) -> bool:
    if value.lower() not in _BOOLEANS:
        raise InputError(f"The URL's {name} must be true or false.")
    return _BOOLEANS[value.lower()]


def _parse_whole_number(name: str, value: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", value):
        raise InputError(f"The URL's {name} must be a whole number, 0 or more.")
    return int(value)


def _parse_timeout(value: str) -> float:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", value) or not 0 < float(value) <= _MAX_TIMEOUT_SECONDS:
        raise InputError(
            f"The URL's timeout must be in seconds, above 0, up to {_MAX_TIMEOUT_SECONDS}."
        )
    return float(value)
