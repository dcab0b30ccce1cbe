"""What is particular to a server: logins, limits, its files, and answers that get lost."""

import logging
import signal
import subprocess
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from ecphora.core.stores.base import START, Batch
from ecphora.core.stores.redis import RedisStore
from ecphora.core.stores.redis.node import Connection
from ecphora.errors import FormatError, StoreError
from tests.servers import HOST, Server, find_program, free_port, until


@pytest.fixture(params=["redis-server", None], ids=["redis", "valkey"])
def server(request):
    with Server(request.param) as server:
        yield server


def keys_of(store, brain="ada"):
    return [record.key for record in store.changes(brain, START).records]


def test_passwords_open_the_store_and_appear_nowhere(caplog):
    caplog.set_level(logging.DEBUG)
    with Server(requirepass="right/one") as server:
        store = RedisStore(f"redis://:right%2Fone@{HOST}:{server.port}?timeout=0.2")
        store.write("ada", Batch({"one": b"1"}))
        wrong = f"redis://:wrong-one@{HOST}:{server.port}"
        with pytest.raises(StoreError, match="refused the login") as refused:
            RedisStore(wrong)
        with pytest.raises(StoreError, match="refused the login"):
            RedisStore(server.url)
    with pytest.raises(StoreError, match="not answering") as gone:
        store.get("ada", ["one"])
    shown = caplog.text + store.location + str(gone.value)
    shown += "".join(traceback.format_exception(refused.value))
    assert "right" not in shown.replace("URL is right", "")
    assert "wrong-one" not in shown


def test_tls_checks_the_certificate(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
    files = ["-keyout", key, "-out", certificate, "-addext", f"subjectAltName=IP:{HOST}"]
    subprocess.run([find_program("openssl"), *request.split(), *files], check=True)
    tls = {"tls_cert_file": certificate, "tls_key_file": key, "tls_auth_clients": "no"}
    with Server("redis-server", tls_port=port, **tls):
        store = RedisStore(f"rediss://{HOST}:{port}?ssl_ca_certs={certificate}")
        store.write("ada", Batch({"one": b"1"}))
        assert keys_of(store) == ["one"]
        with pytest.raises(StoreError, match="certificate verify failed"):
            RedisStore(f"rediss://{HOST}:{port}")
        with pytest.raises(StoreError, match="No such file"):
            RedisStore(f"rediss://{HOST}:{port}?ssl_ca_certs={tmp_path}/missing.pem")


def test_a_user_with_the_documented_rights_can_do_everything(server):
    rights = "on >secret ~ecphora:* &ecphora:* +@all -@dangerous +info +bgrewriteaof +bgsave"
    server.call("ACL", "SETUSER", "agent", *rights.split())
    store = RedisStore(f"redis://agent:secret@{HOST}:{server.port}")
    store.write("ada", Batch({"one": b"quokka"}, expires={"one": 60}))
    store.drop("ada")
    store.purge("ada")
    assert not server.holds_on_disk("quokka")
    assert "hides its settings" in store.advice()[0]


def test_a_commit_that_could_not_finish_does_not_begin(server):
    server.call("ACL", "SETUSER", "agent", "on", ">secret", "~*", "+@all", "-hset")
    with pytest.raises(StoreError, match="denied a command"):
        RedisStore(f"redis://agent:secret@{HOST}:{server.port}").write("ada", Batch({"one": b"1"}))
    assert server.client.keys("*:feed") == []

    store = RedisStore(server.url)
    store.write("ada", Batch({"one": b"1"}))
    (records,) = server.client.keys("*:records:*")
    server.client.set(records, "another program's value")
    with pytest.raises(StoreError, match="WRONGTYPE"):
        store.write("ada", Batch({"two": b"2", "one": b"1"}))
    assert store.get("ada", ["two"]) == {}


def test_a_server_that_would_lose_memories_is_refused_or_warned_of():
    with Server(appendonly="no", maxmemory_policy="allkeys-lru") as server:
        with pytest.raises(StoreError, match="noeviction"):
            RedisStore(server.url)
        server.client.config_set("maxmemory-policy", "noeviction")
        with pytest.raises(StoreError, match="no cluster"):
            RedisStore(f"{server.url}?cluster=true")
        store = RedisStore(server.url)
        assert "appendonly yes" in store.advice()[0]
        server.call("CONFIG", "SET", "appendonly", "yes", "appendfsync", "always")
        assert store.advice() == []


def test_a_newer_format_is_left_alone(server):
    store = RedisStore(server.url)
    store.write("ada", Batch({"one": b"1"}))
    server.client.hset(*server.client.keys("*:head"), "format", 99)
    with pytest.raises(FormatError, match="Upgrade"):
        store.write("ada", Batch({"two": b"2"}))
    with pytest.raises(FormatError, match="Upgrade"):
        keys_of(store)


def test_a_commit_whose_answer_is_lost_is_applied_once(valkey_url, monkeypatch):
    store = RedisStore(valkey_url)
    store.write("ada", Batch({"one": b"1"}))
    run = Connection.run_script

    def lose_the_answer(*arguments):
        monkeypatch.undo()
        run(*arguments)
        raise redis.ConnectionError

    monkeypatch.setattr(Connection, "run_script", lose_the_answer)
    store.write("ada", Batch({"two": b"2"}, expected_revisions={"two": 0}))
    assert store.get("ada", ["two"])["two"].revision == 2


def test_a_server_that_hangs_gives_an_error_that_says_what_is_known(server):
    store = RedisStore(f"{server.url}?timeout=1")
    store.write("ada", Batch({"one": b"1"}))
    server.process.send_signal(signal.SIGSTOP)
    with pytest.raises(StoreError, match=r"not answering.*sent but not confirmed"):
        store.write("ada", Batch({"two": b"2", "three": b"3"}))
    server.process.send_signal(signal.SIGCONT)
    assert keys_of(store) in (["one"], ["one", "two", "three"])


def test_a_write_is_refused_whole_while_its_replicas_are_missing(server):
    store = RedisStore(f"{server.url}?replicas=1&timeout=0.3")
    with pytest.raises(StoreError, match=r"0 of 1 replicas answered\)\.$"):
        store.write("ada", Batch({"one": b"1"}))
    assert keys_of(store) == []


def test_purging_takes_text_out_of_the_log_and_the_dump(server):
    store = RedisStore(server.url)
    server.client.config_set("rdbcompression", "no")
    store.write("ada", Batch({"one": b"quokka", "two": b"wombat"}))
    server.client.save()
    server.client.bgrewriteaof()
    store.write("ada", Batch({"one": None}))
    store.purge("ada")
    assert not server.holds_on_disk("quokka")
    assert server.holds_on_disk("wombat")


def test_events_carry_keys_and_no_text(server):
    store = RedisStore(server.url)
    store.write("ada", Batch({"one": b"quokka"}))
    (events,) = server.client.keys("*:events")
    with server.client.pubsub() as listener:
        listener.ssubscribe(events)
        listener.get_message(timeout=30)
        store.write("ada", Batch({"two": b"quokka", "three": b"quokka"}))
        assert listener.get_message(timeout=30)["data"] == "two three"
    assert server.client.xrange(events)[-1] == ("3-0", {"count": "2", "keys": "two three"})


def test_the_server_drops_what_has_expired(valkey_url):
    store = RedisStore(valkey_url)
    store.write("ada", Batch({"working": b"1"}, expires={"working": 0.05}))
    until(lambda: not store.get("ada", ["working"]), "the record to expire")
    store.write("ada", Batch({"working": b"2"}, expected_revisions={"working": 0}))


def test_old_commits_are_forgotten_and_their_readers_start_again(server):
    store = RedisStore(server.url)
    store.write("ada", Batch({"one": b"1"}))
    cursor = store.changes("ada", START).cursor
    (commits,) = server.client.keys("*:commits")
    server.client.zadd(commits, {cursor.token: 1} | {f"old-{n}": 2 for n in range(10_000)})
    store.write("ada", Batch({"two": b"2"}))
    page = store.changes("ada", cursor)
    assert (page.reset, len(page.records)) == (True, 2)


def test_brains_spread_over_the_shards_without_being_told_of_the_cluster(cluster, cluster_url):
    store = RedisStore(cluster_url.replace("cluster=true", "replicas=1"))
    for number in range(30):
        store.write(f"user-{number}", Batch({"one": b"1"}))
    prefix = cluster_url.rpartition("=")[2]
    counts = [len(server.client.keys(f"{prefix}:*:head")) for server in cluster.primaries()]
    assert sum(counts) == 30
    assert min(counts) > 0


def test_no_call_meets_a_brain_that_is_half_moved(cluster, cluster_url):
    store = RedisStore(cluster_url)
    puts = {f"memory/{n}": b"1" for n in range(100)}
    store.write("nomad", Batch(puts))
    impatient = RedisStore(f"{cluster_url}&timeout=1")
    head = f"{cluster_url.rpartition('=')[2]}:*:head"
    (key,) = (key for server in cluster.primaries() for key in server.client.keys(head))
    calls = []

    def call_midway():
        if not calls:
            calls.append(pool.submit(store.write, "nomad", Batch({"late": b"1"})))
            calls.append(pool.submit(store.get, "nomad", list(puts)))
            with pytest.raises(StoreError, match="moving this brain"):
                impatient.write("nomad", Batch({"refused": b"1"}))
        time.sleep(0.001)

    with ThreadPoolExecutor() as pool:
        cluster.migrate(cluster.servers[0].call("CLUSTER", "KEYSLOT", key), call_midway)
    calls[0].result()
    assert calls[1].result().keys() == puts.keys()
    assert keys_of(impatient, "nomad") == [*puts, "late"]
