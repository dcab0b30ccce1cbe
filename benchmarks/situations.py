"""Thirty kinds of trouble for the simulation, each in four wordings written by a model."""

# ruff: noqa: E501
import random

KINDS = [
    ("No space left on device while writing {path}", "the disk is full, cannot write {path}", "write to {path} failed: out of disk space", "disk usage hit {n}% and there is no space to write"),
    ("connection refused by the database on port {n}", "cannot connect to the database, the connection was refused", "database at 10.0.0.{n} refuses connections", "could not open a database connection: refused"),
    ("TLS certificate expired {n} days ago", "handshake failed because the certificate has expired", "the site's SSL certificate is no longer valid", "certificate {id} is past its expiry date"),
    ("process {n} was killed: out of memory", "the worker ran out of memory at {n} MB", "cannot allocate {n} bytes of memory", "memory limit exceeded, container {id} was killed"),
    ("merge conflict in {path}", "git cannot merge the branch because of conflicts", "conflicting changes in {path} stopped the merge", "automatic merge failed at commit {id}, fix the conflicts"),
    ("permission denied when opening {path}", "no permission to read the file {path}", "access to the file {path} is denied", "user {n} lacks the file permissions for {path}"),
    ("rate limit exceeded, retry in {n} seconds", "the API says too many requests", "we are being rate limited by the API", "request {id} was throttled: over the rate limit"),
    ("DNS lookup failed for the host", "could not resolve the hostname after {n} tries", "name resolution failed: unknown host", "the DNS server does not resolve our hostname"),
    ("deadlock detected in transaction {n}", "two transactions deadlocked on the same rows", "transaction {id} was rolled back as a deadlock victim", "a deadlock between transactions {n} and {id}"),
    ("the test in {path} is flaky", "a test passes and fails at random", "intermittent test failure in run {n}", "flaky test failed {n} times and then passed"),
    ("port {n} is already in use", "cannot bind to port {n}: address in use", "another process is listening on port {n}", "address already in use when binding the port"),
    ("the access token has expired", "authentication failed: token {id} expired", "login rejected, the auth token is too old", "session token expired {n} minutes ago"),
    ("schema migration {n} failed halfway", "the migration in {path} did not apply", "error while applying a schema migration", "migration {id} left the schema half changed"),
    ("dependency versions conflict in {path}", "the resolver cannot find compatible package versions", "two packages need incompatible versions of a dependency", "unable to resolve dependencies: version {n} is incompatible"),
    ("the query took {n} seconds", "a slow SQL query is scanning the whole table", "SQL query {id} is very slow", "slow query on a table of {n} rows"),
    ("the cache serves stale data", "users see outdated values from the cache", "cache entry {id} was not invalidated", "stale cached page, {n} minutes old"),
    ("the message queue has a backlog of {n}", "consumers are falling behind the queue", "{n} messages are piling up in the queue", "queue consumer lag keeps growing"),
    ("cannot pull the container image {id}", "docker image pull failed", "the image was not found in the container registry", "pulling the image from the registry failed {n} times"),
    ("invalid UTF-8 byte at position {n}", "cannot decode {path}: wrong character encoding", "garbled characters, the text encoding is wrong", "unicode decoding failed on byte {n}"),
    ("the system clock is off by {n} seconds", "clock skew between the servers", "the server's clock has drifted", "clocks are out of sync by {n} ms"),
    ("our emails land in spam", "{n} outgoing emails were marked as spam", "mail from us goes to the junk folder", "the spam filter rejects our mail"),
    ("the card payment {id} was declined", "a customer's credit card was refused", "payment of {n} dollars declined by the bank", "charging the card failed: declined"),
    ("the nightly backup did not finish", "backup job {n} failed", "last night's backup is incomplete", "the backup to {path} was aborted"),
    ("CPU usage is at {n}%", "the processor is maxed out", "very high CPU load on node {n}", "process {n} is hogging the CPU"),
    ("the linter reports {n} style violations", "lint check failed on {path}", "code style errors found by the linter", "formatting and lint errors in {path}"),
    ("malformed JSON at line {n}", "cannot parse the JSON in {path}", "unexpected token while parsing JSON", "the response body is not valid JSON"),
    ("a required environment variable is not set", "missing environment variable in {path}", "startup failed: undefined env variable", "the environment variable is empty in job {n}"),
    ("the browser blocked the request by CORS policy", "cross-origin request blocked", "CORS preflight {id} was rejected", "missing allow-origin header on a cross-origin call"),
    ("training loss became NaN at step {n}", "the model's loss diverged during training", "gradients exploded and the loss is NaN", "training run {id} diverges"),
    ("the parcel {id} has not arrived", "a customer's delivery is {n} days late", "the shipment is delayed in transit", "order {n} was shipped but never delivered"),
]  # fmt: skip

_FRAMES = ("{}", "{}", "Alert: {}", "{} again", "Seen just now: {}", "{}, please look")
_FOLDERS = ("srv", "app", "data", "build", "shop", "api", "jobs", "core")


def worded(kind: int, rng: random.Random) -> str:
    """One sighting of a kind of trouble, with a wording, paths, numbers and ids of its own."""
    text = rng.choice(KINDS[kind]).format(
        path="/" + "/".join(rng.sample(_FOLDERS, 3)),
        n=rng.randrange(2, 9999),
        id=f"{rng.getrandbits(48):012x}",
    )
    return rng.choice(_FRAMES).format(text)
