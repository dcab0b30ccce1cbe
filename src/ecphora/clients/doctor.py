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
from ecphora.brain import load_models
from ecphora.clients.commands import command_of, option_value
from ecphora.clients.files import SettingsFile, TextFile
from ecphora.clients.hooks import find_hooks, unheard
from ecphora.clients.install import lacking_fields, server_entry
from ecphora.clients.known import Client, known_clients
from ecphora.clients.passwords import without_password
from ecphora.clients.plugin import plugin_command, plugin_text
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
            yield check_client(client)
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
            load_models(brain)
            health = brain.health()
    except EcphoraError as error:
        return Finding("Reader", "fault", str(error))
    if health.reader == "ready":
        return Finding("Reader", "ok", "Both of its models load.")
    trouble = [advice for advice in health.advice if "rules alone" in advice]
    return Finding("Reader", "note", "".join(trouble) or "It is off, so rules alone answer `why`.")


def check_client(client: Client) -> Finding:
    fix = f"run `ecphora install {client.name}`"
    entry = server_entry(client)
    if not entry:
        return Finding(client.title, "note", f"Not connected. To connect it, {fix}.")
    if fault := next(_faults_that_install_mends(client, command_of(entry)), None):
        return Finding(client.title, "fault", f"{fault}: {fix}.")
    if switch := _switch_that_stops_hooks(client):
        return Finding(client.title, "fault", f"Its hooks are turned off by {switch}.")
    if fields := lacking_fields(client, entry):
        return Finding(client.title, "note", f"Its server lacks {', '.join(fields)}: {fix}.")
    if client.name == "codex" and not _has_reviewed_hooks(client):
        return Finding(client.title, "note", client.user_step)
    return Finding(client.title, "ok", f"Connected in {client.servers_file}.")


def _faults_that_install_mends(client: Client, server_command: list[str]) -> Iterator[str]:
    hooks = find_hooks(SettingsFile(client.hooks.file)) if client.hooks else []
    plugin = TextFile(client.plugin_file).text if client.plugin_file else ""
    commands = [server_command, plugin_command(plugin), *(hook.command for hook in hooks)]
    for command in filter(None, commands):
        # A shell command may set variables before its program, as in "TZ=UTC ecphora hook".
        program = next((word for word in command if "=" not in word), command[0])
        if not shutil.which(program):
            yield f"It runs {program}, which is gone"
        if without_password(option_value(command, "--store") or "")[1]:
            yield "Its settings show a password"
    if client.hooks and (events := unheard(client.hooks, hooks)):
        hooked = {hook.event for hook in hooks}
        names = [
            f"{event} for {'|'.join(tools)}" if event in hooked else event
            for event, tools in events.items()
        ]
        yield f"No hook on {', '.join(names)}"
    for hook in hooks:
        if (option_value(hook.command, "--client") or "claude-code") != client.name:
            yield f"Its hook on {hook.event} lacks --client {client.name}"
    if client.plugin_file and plugin != plugin_text(plugin_command(plugin)):
        yield f"{client.plugin_file} is {'not the current plugin' if plugin else 'missing'}"


def _switch_that_stops_hooks(client: Client) -> str | None:
    match client.name:
        case "claude-code" if client.hooks:
            file, path, off = client.hooks.file, ["disableAllHooks"], True
        case "codex":
            file, path, off = client.servers_file, ["features", "hooks"], False
        case "gemini":
            file, path, off = client.servers_file, ["hooksConfig", "enabled"], False
        case _:
            return None
    is_off = SettingsFile(file).table(*path[:-1]).get(path[-1]) is off
    return f"{'.'.join(path)} in {file}" if is_off else None


def _has_reviewed_hooks(codex: Client) -> bool:
    """Codex notes each hook that the user has trusted as "FILE:EVENT:GROUP:HANDLER"."""
    reviewed = SettingsFile(codex.servers_file).table("hooks", "state")
    files = {Path(key.rsplit(":", 3)[0]).resolve() for key in reviewed}
    return codex.hooks is not None and codex.hooks.file.resolve() in files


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
