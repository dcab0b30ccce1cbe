"""Reads a store's URL. No message made here repeats a part that could be a password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from ecphora.errors import InputError

_USES_TLS = {"redis": False, "valkey": False, "rediss": True, "valkeys": True}
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_OPTIONS = (
    "cluster",
    "replicas",
    "durable",
    "timeout",
    "prefix",
    "db",
    "password_file",
    *_TLS_FILES,
)
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DEFAULT_PORT = 6379
_DEFAULT_PREFIX = "ecphora"
_LONGEST_TIMEOUT = 240  # twice this is within the ten minutes for which commit.lua knows a retry
_SHAPE = "Write it as redis://[user:password@]host[:port][/database][?option=value]."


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
    cluster: bool
    replicas: int | None  # how many must confirm a write; None for all that the primary has
    durable: bool  # refuse a write that a crash of the server would lose
    timeout: float  # seconds for which a call is retried
    prefix: str
    tls_files: dict[str, str]

    @property
    def tls(self) -> bool:
        return _USES_TLS[self.scheme]

    @property
    def location(self) -> str:
        """What tells this store from any other, without credentials."""
        prefix = "" if self.prefix == _DEFAULT_PREFIX else f"?prefix={self.prefix}"
        return f"{self.scheme}://{self.address}/{self.database}{prefix}"


def parse_url(text: str) -> Url:
    scheme, _, rest = text.strip().partition("://")
    scheme = scheme.lower()
    if scheme not in _USES_TLS:
        raise InputError("A server's URL starts with redis://, rediss://, valkey:// or valkeys://.")

    # Cut at the last "@" first: people paste passwords with "/", "?" and "#" unescaped.
    credentials, _, rest = rest.rpartition("@")
    if re.search(r"\?\w+=", credentials):
        raise InputError("The store's URL is ambiguous. Write ? in a password as %3F, @ as %40.")
    username, _, password = credentials.partition(":")
    address, path, options = _split(rest)

    prefix = options.get("prefix", _DEFAULT_PREFIX)
    if not re.fullmatch(r"[\w.:-]{1,64}", prefix, re.ASCII):
        raise InputError("The URL's prefix must be 1 to 64 letters, digits and _ . : - marks.")
    tls_files = {name: options[name] for name in _TLS_FILES if name in options}
    if tls_files and not _USES_TLS[scheme]:
        raise InputError(f"The URL names certificates, so it must start with {scheme}s://.")

    return Url(
        scheme=scheme,
        address=address,
        database=_count("database", options.get("db") or path or "0"),
        username=unquote(username),
        password=unquote(password) or _read_password(options.get("password_file")),
        cluster=_switch("cluster", options.get("cluster", "false")),
        replicas=_count("replicas", options["replicas"]) if "replicas" in options else None,
        durable=_switch("durable", options.get("durable", "true")),
        timeout=_seconds(options.get("timeout", "10")),
        prefix=prefix,
        tls_files=tls_files,
    )


def _split(rest: str) -> tuple[Address, str, dict[str, str]]:
    try:
        parts = urlsplit(f"//{rest}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")  # as the socket will
    except ValueError:
        raise InputError(f"The store's URL has a bad host or port. {_SHAPE}") from None
    if not host:
        raise InputError(f"The store's URL names no host. {_SHAPE}")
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


def _switch(name: str, value: str) -> bool:
    if value.lower() not in _SWITCH:
        raise InputError(f"The URL's {name} must be true or false.")
    return _SWITCH[value.lower()]


def _count(name: str, value: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", value):
        raise InputError(f"The URL's {name} must be a whole number, 0 or more.")
    return int(value)


def _seconds(value: str) -> float:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", value) or not 0 < float(value) <= _LONGEST_TIMEOUT:
        raise InputError(
            f"The URL's timeout must be in seconds, above 0, up to {_LONGEST_TIMEOUT}."
        )
    return float(value)
