import traceback

import pytest

from ecphora.core.stores.redis.url import Address, parse_url
from ecphora.errors import InputError


def test_every_part_is_read():
    url = parse_url(" Valkeys://ada:p%40ss@[::1]:7000/2?cluster=True&replicas=1&timeout=.5\n")
    assert (url.tls, url.username, url.password) == (True, "ada", "p@ss")
    assert (url.address, url.database) == (Address("::1", 7000), 2)
    assert (url.cluster, url.replicas, url.timeout) == (True, 1, 0.5)
    assert url.location == "valkeys://[::1]:7000/2"
    assert "p@ss" not in repr(url)


@pytest.mark.parametrize("password", ["a/b", "a#b", "a?b", "a@b", "a:b", "[ab"])
def test_a_password_may_be_pasted_unescaped(password):
    url = parse_url(f"redis://:{password}@db.example")
    assert (url.password, url.location) == (password, "redis://db.example:6379/0")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("http://:{}@db.example", "starts with"),
        ("redis://:{}@", "no host"),
        ("redis://ada:{}", "port"),
        ("redis://:{}@db..example", "host"),
        ("redis://:{}@db.example/first", "database"),
        ("redis://db.example?password={}", "unknown option"),
        ("redis://db.example?password=a@{}", "ambiguous"),
        ("redis://:{}@db.example?cluster=maybe", "true or false"),
        ("redis://:{}@db.example?replicas=-1", "replicas"),
        ("redis://:{}@db.example?timeout=nan", "timeout"),
        ("redis://:{}@db.example?prefix={{a}}", "prefix"),
        ("redis://:{}@db.example?ssl_ca_certs=ca.pem", "rediss://"),
    ],
)
def test_a_bad_url_is_refused_without_showing_its_password(template, cause):
    url = template.format("hunter2")
    with pytest.raises(InputError, match=cause) as refusal:
        parse_url(url)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))
