"""The operations as MCP tools: which are offered, how they are described, and what they reply."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ecphora.errors import InputError, NotFoundError
from ecphora.language.budget import count_tokens, cut_to
from ecphora.language.prompts import as_data
from ecphora.operations import Operation, Parameter
from ecphora.server.across import across_text, context_across, heading, recall_across
from ecphora.server.arguments import schema_of, typed
from ecphora.server.service import Service
from ecphora.server.tokens import Grant

CORE = (
    *("remember", "recall", "context", "why", "timeline", "show"),
    *("correct", "feedback", "forget"),
)
_USUAL_BUDGET = 2000  # tokens
_LARGEST_BUDGET = 20_000  # Claude Code drops a reply of over 25,000
_SMALLEST_BUDGET = 50

# Arguments that the core tools accept but don't describe: the list is in every prompt.
_RARE = {"context", "data", "episode", "now", "preview", "valence"}
_IDS = ("id", "ids", "replaces", "first")  # the arguments that say what a write acts on

_PERSONAL = Parameter(
    name="personal",
    type=bool,
    default=False,
    help="Use the user's personal brain, not the project's.",
    positional=False,
)
_BUDGET = replace(_PERSONAL, name="budget", type=int, default=None, help="Most tokens to reply.")
_START = replace(_BUDGET, name="start", help="Where to go on with a reply that was cut.")


class Tools:
    """`choice` is "core", "all", or names with commas between them."""

    def __init__(self, service: Service, choice: str = "core") -> None:
        self._service = service
        self._is_brief = choice == "core"
        self._all = {
            name: operation
            for name, operation in service.operations.items()
            if not (operation.route_only or operation.whole_store)
        }
        # Allowing a thing is asking for its tool.
        allowed = ["erase"] * service.allow_erase + ["train"] * bool(service.folders)
        self._offered = {name: self._all[name] for name in [*_chosen(self._all, choice), *allowed]}

    def describe(self, grant: Grant) -> list[dict[str, Any]]:
        """The tools that a caller can use, in the protocol's form."""
        return [
            self._describe(operation)
            for operation in self._offered.values()
            if operation.effect != "destructive" or self._service.allow_erase
            if operation.effect == "read" or grant.write
        ]

    def call(self, name: str, given: Mapping[str, Any], home: Sequence[str], grant: Grant) -> str:
        """A tool's reply. The last brain of `home` is the personal one. It blocks."""
        operation = self._find(name)
        given = self._meant(operation, given)
        own = {parameter.name for parameter in operation.parameters}
        added = [each for each in (_PERSONAL, _BUDGET, _START) if each.name not in own]
        extra = typed([*added, _BUDGET], given)
        budget = min(max(extra.get("budget", _USUAL_BUDGET), _SMALLEST_BUDGET), _LARGEST_BUDGET)
        skipped = {parameter.name for parameter in added}
        arguments = {key: value for key, value in given.items() if key not in skipped}
        if "budget" in own:
            arguments["budget"] = budget
        if operation.effect != "read":
            arguments = _masked(arguments)
        names = home[-1:] if extra.get("personal") else home
        reply = self._reply(operation, arguments, names, grant) or "Nothing relevant is known."
        if operation.name != "context":  # which has done so inside its block
            reply = as_data(reply)
        start = max(extra.get("start", 0), 0)
        return _fitted(reply, start, budget, can_repeat=operation.effect == "read")

    def _find(self, name: str) -> Operation:
        if name in self._offered:
            return self._offered[name]
        hint = " (the server has it with --tools all)" if name in self._all else ""
        raise InputError(f"There is no tool {name!r:.60}{hint}: use {', '.join(self._offered)}.")

    def _meant(self, operation: Operation, given: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, less the blanks that a model in strict mode gives for optional ones."""
        known = {each.name: each for each in (_PERSONAL, _BUDGET, _START, *operation.parameters)}
        for name in given:
            if name not in known:
                choice = ", ".join(self._describe(operation)["inputSchema"]["properties"]) or "none"
                raise InputError(
                    f"{operation.name} has no argument {name!r:.60}: it takes {choice}."
                )
        return {name: value for name, value in given.items() if value != "" or known[name].required}

    def _describe(self, operation: Operation) -> dict[str, Any]:
        hidden = _RARE if self._is_brief else set()
        parameters = {each.name: each for each in operation.parameters if each.name not in hidden}
        is_read = operation.effect == "read"
        added = [_BUDGET, _START] if is_read and "budget" not in parameters else []
        parameters |= {each.name: each for each in (*added, _PERSONAL)}
        if "budget" in parameters:
            parameters["budget"] = replace(parameters["budget"], default=_USUAL_BUDGET)
        return {
            "name": operation.name,
            "description": " ".join(operation.help.split()),
            "inputSchema": schema_of(list(parameters.values())),
            "annotations": {
                "readOnlyHint": is_read,
                "destructiveHint": operation.effect == "destructive",
                "openWorldHint": False,
            },
        }

    def _reply(
        self, operation: Operation, arguments: dict[str, Any], names: Sequence[str], grant: Grant
    ) -> str:
        if operation.name in ("recall", "context"):
            return self._reply_from_all(operation, arguments, names, grant)
        if operation.name in ("why", "timeline"):
            results = {name: self._service.run(operation, arguments, name, grant) for name in names}
            parts = [
                f"{heading(name)}\n{operation.text(result)}"
                for name, result in results.items()
                if result
            ]
            return "\n\n".join(parts) or operation.text([])
        return self._reply_from_first(operation, arguments, names, grant)

    def _reply_from_all(
        self, operation: Operation, given: dict[str, Any], names: Sequence[str], grant: Grant
    ) -> str:
        with ExitStack() as stack:
            brains = []
            for name in names:
                arguments = self._service.admit(operation, given, name, grant)
                brains.append(stack.enter_context(self._service.brains.use(name)))
            if operation.name == "recall":
                return across_text(recall_across(brains, **arguments))
            across = replace(operation, function=lambda _, **own: context_across(brains, **own))
            return operation.text(across.run(brains[0], **arguments))

    def _reply_from_first(
        self, operation: Operation, arguments: dict[str, Any], names: Sequence[str], grant: Grant
    ) -> str:
        """An id that the project's brain doesn't know is tried in the personal one."""
        is_by_id = any(arguments.get(name) for name in _IDS)
        missing = []
        for name in names if is_by_id or operation.effect == "read" else names[:1]:
            try:
                reply = operation.text(self._service.run(operation, arguments, name, grant))
            except NotFoundError as error:
                missing.append(error)
            else:
                return f"{heading(name)}\n{reply}" if missing else reply
        raise missing[0]


def _chosen(known: Collection[str], choice: str) -> list[str]:
    sets = {"core": CORE, "all": known}
    words = [word.strip() for word in choice.split(",")]
    names = [name for word in words for name in sets.get(word, [word])]
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"There is no tool {unknown[0]!r:.60}: use core, all, or some of {', '.join(known)}."
        )
    return names


def _masked(arguments: dict[str, Any]) -> dict[str, Any]:
    """Each value is masked apart from its name, or a memory's `key` would pass for a secret."""
    from ecphora.language.secrets import mask_data

    return {
        name: value if name == "path" else mask_data(value) for name, value in arguments.items()
    }


def _fitted(reply: str, start: int, budget: int, *, can_repeat: bool) -> str:
    rest = reply[start:]
    if cut_to(rest, budget) == rest:
        return rest or "There is no more."

    def notice(end: int) -> str:
        advice = f" For more, call again with start={end} or a larger budget." if can_repeat else ""
        return f"\n[Cut to fit {budget} tokens.{advice}]"

    shown = cut_to(rest, budget - count_tokens(notice(len(reply)))).removesuffix("…")
    whole_lines = shown.rpartition("\n")[0]
    if len(whole_lines) > len(shown) // 2:
        shown = whole_lines
    return shown + notice(start + len(shown))
