"""Check the store, the models, the clients and the hooks' log, and say how to mend each fault."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from ecphora import Brain, EcphoraError, InputError
from ecphora.admin import inbox
from ecphora.clients.files import SettingsFile
from ecphora.clients.install import HOOK_EVENTS, SERVER_NAME, command_of, find_hooks, option_value
from ecphora.clients.known import Client, known_clients
from ecphora.clients.passwords import without_password
from ecphora.settings import fault_log

_MAX_FAULT_AGE = timedelta(days=7)  # an older fault in the hooks' log is not reported


@dataclass(frozen=True)
class Finding:
    """One line of `ecphora doctor`'s output. A "fault" makes the command exit with 1."""

    subject: str
    state: Literal["ok", "note", "fault"]
    detail: str


def run_checks(store: str | None, brain: str, embedder: str, reader: Any) -> Iterator[Finding]:
    """Run every check, for the store, brain name and models that the command was given."""
    yield from _check_store(store, brain, embedder)
    yield from check_models(embedder, reader)
    for client in known_clients():
        try:
            yield _check_client(client)
        except InputError as error:
            yield Finding(client.title, "fault", str(error))
    yield _check_hook_faults(fault_log())


def check_models(embedder: str, reader: Any) -> list[Finding]:
    """Use each model once. That downloads it and builds its graph, so that no hook has to."""
    return [_check_model(embedder), _check_reader(embedder, reader)]


def _check_store(store: str | None, name: str, embedder: str) -> Iterator[Finding]:
    try:
        with Brain(store, name, embedder=embedder, reader=None) as brain:
            health, brains = brain.health(), brain.brains()
    except EcphoraError as error:
        yield Finding("Store", "fault", str(error))
        return
    yield Finding("Store", "ok", f"{health.store}; brains: {len(brains):,}.")
    # The brain's own model may differ from the one for new brains, which `check_models` names.
    model = f"; model: {health.model}" if health.model else ""
    yield Finding("Brain", "ok", f"{health.brain}; memories: {health.memories:,}{model}.")
    if count := inbox.count_pending(health.store, name):
        yield Finding("Brain", "note", f"Writes from hooks that wait for the store: {count:,}.")
    for advice in health.advice:
        yield Finding("Brain", "note", advice)


def _check_model(embedder: str) -> Finding:
    """Embed one line, in a brain that is thrown away. This downloads the model if need be."""
    try:
        with Brain(":memory:", embedder=embedder, reader=None) as brain:
            brain.remember("The doctor is checking the model.")
            health = brain.health()
    except EcphoraError as error:
        return Finding("Model", "fault", str(error))
    if health.model:
        return Finding("Model", "ok", f"{health.model} loads and embeds.")
    # Advice about this new brain can only say why the model failed to load, or else suggest
    # `ecphora reindex`, which is not an error.
    load_errors = [advice for advice in health.advice if "ecphora reindex" not in advice]
    if load_errors:
        return Finding("Model", "fault", load_errors[0])
    return Finding("Model", "note", "None is set, so memories are found by their words alone.")


def _check_reader(embedder: str, reader: Any) -> Finding:
    """A missing reader is no fault, since rules answer in its place."""
    try:
        with Brain(":memory:", embedder=embedder, reader=reader) as brain:
            brain.remember("The doctor came because the reader needed a check.")
            brain.why("Why did the doctor come?")
            health = brain.health()
    except EcphoraError as error:
        return Finding("Reader", "fault", str(error))
    if health.reader == "ready":
        return Finding("Reader", "ok", "Both of its models load.")
    trouble = [advice for advice in health.advice if "rules alone" in advice]
    return Finding("Reader", "note", "".join(trouble) or "It is off, so rules alone answer `why`.")


def _check_client(client: Client) -> Finding:
    fix = f"run `ecphora install {client.name}`"
    entry = SettingsFile(client.servers_file).table(client.servers_key, SERVER_NAME)
    if not entry:
        return Finding(client.title, "note", f"Not connected. To connect it, {fix}.")
    commands = [command_of(entry)]
    if client.hooks_file:
        settings = SettingsFile(client.hooks_file)
        hooks = find_hooks(settings)
        if missing := sorted(set(HOOK_EVENTS) - {hook.event for hook in hooks}):
            return Finding(client.title, "fault", f"No hook on {', '.join(missing)}: {fix}.")
        if settings.table().get("disableAllHooks"):
            return Finding(client.title, "fault", f"{client.hooks_file} sets disableAllHooks.")
        commands += [hook.command for hook in hooks]
    for command in filter(None, commands):
        # A shell command may set variables before its program, as in "TZ=UTC ecphora hook".
        program = next((word for word in command if "=" not in word), command[0])
        if not shutil.which(program):
            return Finding(client.title, "fault", f"It runs {program}, which is gone: {fix}.")
        _, password = without_password(option_value(command, "--store") or "")
        if password:
            return Finding(client.title, "fault", f"Its settings show a password: {fix}.")
    return Finding(client.title, "ok", f"Connected in {client.servers_file}.")


def _check_hook_faults(log: Path) -> Finding:
    try:
        lines = log.read_text("utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        lines = []
    except OSError as error:
        return Finding("Hooks", "fault", f"{log} can't be read ({error.strerror}).")
    faults = [fault for line in lines if (fault := _parse_if_recent(line))]
    if not faults:
        return Finding("Hooks", "ok", f"No faults in the last {_MAX_FAULT_AGE.days} days.")
    latest = f"The latest, on {faults[-1].get('event')}: {faults[-1].get('error')}"
    count = f"Faults in the last {_MAX_FAULT_AGE.days} days: {len(faults):,}"
    return Finding("Hooks", "fault", f"{count}, in {log}; delete it to clear them. {latest:.400}")


def _parse_if_recent(line: str) -> dict[str, Any] | None:
    """The fault on one line of the hooks' log; None if it is old or the line is broken."""
    try:
        fault: dict[str, Any] = json.loads(line)
        at = datetime.fromisoformat(fault["at"]).astimezone(UTC)
    except (ValueError, LookupError, TypeError):
        return None  # a hook that is killed while it writes leaves half a line
    return fault if datetime.now(UTC) - at < _MAX_FAULT_AGE else None
