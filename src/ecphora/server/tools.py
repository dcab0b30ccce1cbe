"""The operations as MCP tools: which are offered, how they are described, and what they reply."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ecphora import Context
from ecphora.errors import InputError, NotFoundError
from ecphora.language.prompts import escape_for_prompt
from ecphora.language.token_counts import count_tokens, truncate_to_tokens
from ecphora.operations import Operation, Parameter
from ecphora.server.arguments import convert_arguments, schema_of
from ecphora.server.multi_brain import (
    brain_heading,
    context_across,
    full_id_across,
    profile_across,
    recall_across,
    recalls_text,
    recap_across,
)
from ecphora.server.service import Service
from ecphora.server.tokens import Grant
from ecphora.settings import MISSING_READER_NOTICE

CORE_TOOLS = (
    "remember",
    "recall",
    "context",
    "profile",
    "recap",
    "why",
    "timeline",
    "show",
    "correct",
    "feedback",
    "forget",
)
# The size of a reply, in tokens.
_DEFAULT_BUDGET = 2000
_MAX_BUDGET = 20_000  # Claude Code drops a reply of over 25,000
_MIN_BUDGET = 50

# Rarely needed arguments, which the core tools accept but don't list. The tool list goes into every
# prompt of the agent, so it is kept short.
_UNLISTED_ARGUMENTS = {
    "context",
    "data",
    "episode",
    "importance",
    "kind",
    "now",
    "preview",
    "rerank",
    "valence",
}
_ID_ARGUMENTS = ("id", "ids", "replaces", "first")  # the call goes to the brain that has this id
# A memory's id may stand in any of these, as may a name or a sentence in some.
_ARGUMENTS_WITH_IDS = (*_ID_ARGUMENTS, "second", "keep", "because", "start", "end", "cue")
_SHORT_ID = re.compile("#?[0-9a-f]{6,15}")

# The tools whose reply is text for a prompt, and how each is made from several brains.
_PROMPT_TOOLS: dict[str, Callable[..., Context]] = {
    "context": context_across,
    "profile": profile_across,
    "recap": recap_across,
}

# The arguments that MCP adds to every operation's own.
_PERSONAL = Parameter(
    name="personal",
    type=bool,
    default=False,
    help="Use the user's brain, not the project's.",
    positional=False,
)
_BUDGET = replace(_PERSONAL, name="budget", type=int, default=None, help="Most tokens to reply.")
_START = replace(_BUDGET, name="start", help="Where a cut reply goes on.")
_MCP_PARAMETERS = (_PERSONAL, _BUDGET, _START)


class Tools:
    """The MCP tools of a service. `choice` is "core", "all", or names such as "core,path"."""

    def __init__(self, service: Service, choice: str = "core") -> None:
        self._service = service
        self._hides_rare_arguments = choice == "core"
        self._available = {
            name: operation
            for name, operation in service.operations.items()
            if not (operation.route_only or operation.whole_store)
        }
        tool_names = _chosen_tool_names(self._available, choice)
        # --allow-erase and --allow-read also add the tools that they allow.
        if service.allow_erase:
            tool_names.append("erase")
        if service.folders:
            tool_names.append("train")
        self._offered = {name: self._available[name] for name in tool_names}
        self._told_of_reader: set[str] = set()  # the brains whose callers have asked why before

    def describe(self, grant: Grant) -> list[dict[str, Any]]:
        """The tools that a caller can use, in the protocol's form."""
        return [
            self._describe_tool(operation)
            for operation in self._offered.values()
            if operation.effect != "destructive" or self._service.allow_erase
            if operation.effect == "read" or grant.write
        ]

    def call(
        self,
        name: str,
        raw_arguments: Mapping[str, Any],
        default_brains: Sequence[str],
        grant: Grant,
    ) -> str:
        """Run a tool and return its reply. This blocks, so call it in a thread.

        The last of `default_brains` is the personal brain.
        """
        operation = self._find(name)
        raw_arguments = self._without_blank_options(operation, raw_arguments)
        operation_parameters = {parameter.name for parameter in operation.parameters}
        mcp_only = [extra for extra in _MCP_PARAMETERS if extra.name not in operation_parameters]
        mcp_options = convert_arguments([*mcp_only, _BUDGET], raw_arguments)
        budget = mcp_options.get("budget", _DEFAULT_BUDGET)
        budget = min(max(budget, _MIN_BUDGET), _MAX_BUDGET)

        mcp_only_names = {parameter.name for parameter in mcp_only}
        arguments = {
            key: value for key, value in raw_arguments.items() if key not in mcp_only_names
        }
        if "budget" in operation_parameters:
            arguments["budget"] = budget
        if operation.effect != "read":
            arguments = _mask_arguments(arguments)

        brain_names = default_brains[-1:] if mcp_options.get("personal") else default_brains
        if operation.name not in ("recall", *_PROMPT_TOOLS):  # their cue is always words
            arguments = self._with_full_ids(arguments, brain_names, grant)
        reply = (
            self._reply(operation, arguments, brain_names, grant) or "Nothing relevant is known."
        )
        # Escape any tags in stored text. Text for a prompt is escaped, and has tags of its own.
        if operation.name not in _PROMPT_TOOLS:
            reply = escape_for_prompt(reply)
        start = max(mcp_options.get("start", 0), 0)
        notice = self._reader_notice(brain_names[0]) if operation.name == "why" else ""
        budget = max(budget - count_tokens(notice), _MIN_BUDGET)
        return _fit_to_budget(reply, start, budget, can_repeat=operation.effect == "read") + notice

    def _with_full_ids(
        self, arguments: dict[str, Any], brain_names: Sequence[str], grant: Grant
    ) -> dict[str, Any]:
        """Spell out short ids, or else a brain would take another brain's for a name or a cause."""

        def spelled_out(value: Any) -> Any:
            if isinstance(value, list):
                return [spelled_out(item) if isinstance(item, str) else item for item in value]
            if not (isinstance(value, str) and _SHORT_ID.fullmatch(value)):
                return value
            with ExitStack() as stack:
                readable = filter(grant.covers, brain_names)
                brains = [stack.enter_context(self._service.brains.use(name)) for name in readable]
                return full_id_across(brains, value)

        return {
            name: spelled_out(value) if name in _ARGUMENTS_WITH_IDS else value
            for name, value in arguments.items()
        }

    def _reader_notice(self, brain_name: str) -> str:
        """If the reader is missing, say so once for each brain: a server may have many callers."""
        if brain_name in self._told_of_reader:
            return ""
        self._told_of_reader.add(brain_name)
        with self._service.brains.use(brain_name) as brain:
            return f"\n{MISSING_READER_NOTICE}" if brain.health().reader == "missing" else ""

    def _find(self, name: str) -> Operation:
        if name in self._offered:
            return self._offered[name]
        hint = " (the server has it with --tools all)" if name in self._available else ""
        raise InputError(f"There is no tool {name!r:.60}{hint}: use {', '.join(self._offered)}.")

    def _without_blank_options(
        self, operation: Operation, raw_arguments: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Refuse unknown arguments, and drop optional ones that are "".

        A model in strict mode has to send every argument, and sends "" for those that it doesn't
        want.
        """
        parameters = {
            parameter.name: parameter for parameter in (*_MCP_PARAMETERS, *operation.parameters)
        }
        for name in raw_arguments:
            if name not in parameters:
                listed_names = self._describe_tool(operation)["inputSchema"]["properties"]
                accepted = ", ".join(listed_names) or "none"
                raise InputError(
                    f"{operation.name} has no argument {name!r:.60}: it takes {accepted}."
                )
        return {
            name: value
            for name, value in raw_arguments.items()
            if value != "" or parameters[name].required
        }

    def _describe_tool(self, operation: Operation) -> dict[str, Any]:
        hidden = _UNLISTED_ARGUMENTS if self._hides_rare_arguments else set()
        parameters = {
            parameter.name: parameter
            for parameter in operation.parameters
            if parameter.required or parameter.name not in hidden
        }
        is_read = operation.effect == "read"
        added = [_BUDGET, _START] if is_read and "budget" not in parameters else []
        parameters |= {parameter.name: parameter for parameter in (*added, _PERSONAL)}
        if "budget" in parameters:
            parameters["budget"] = replace(parameters["budget"], default=_DEFAULT_BUDGET)
        if self._hides_rare_arguments and "cue" in parameters:  # a model has no list of messages
            parameters["cue"] = replace(parameters["cue"], type=str)
        hints = {"readOnlyHint": is_read, "openWorldHint": False}
        if not is_read:  # the protocol ignores it for a tool that only reads
            hints["destructiveHint"] = operation.effect == "destructive"
        return {
            "name": operation.name,
            "description": " ".join(operation.help.split()),
            "inputSchema": schema_of(list(parameters.values())),
            "annotations": hints,
        }

    def _reply(
        self,
        operation: Operation,
        arguments: dict[str, Any],
        brain_names: Sequence[str],
        grant: Grant,
    ) -> str:
        if operation.name in ("recall", *_PROMPT_TOOLS):
            return self._reply_from_all(operation, arguments, brain_names, grant)
        if operation.name in ("why", "timeline"):
            results = {
                name: self._service.run(operation, arguments, name, grant) for name in brain_names
            }
            parts = [
                f"{brain_heading(name)}\n{operation.text(result)}"
                for name, result in results.items()
                if result
            ]
            return "\n\n".join(parts) or operation.text([])
        return self._reply_from_first(operation, arguments, brain_names, grant)

    def _reply_from_all(
        self,
        operation: Operation,
        raw_arguments: dict[str, Any],
        brain_names: Sequence[str],
        grant: Grant,
    ) -> str:
        with ExitStack() as stack:
            brains = []
            for name in brain_names:
                arguments = self._service.authorize(operation, raw_arguments, name, grant)
                brains.append(stack.enter_context(self._service.brains.use(name)))
            if operation.name == "recall":
                return recalls_text(recall_across(brains, **arguments))
            # Go through `Operation.run`, which checks the arguments' names and drops any None.
            from_all = _PROMPT_TOOLS[operation.name]
            across = replace(operation, function=lambda _, **values: from_all(brains, **values))
            return operation.text(across.run(brains[0], **arguments))

    def _reply_from_first(
        self,
        operation: Operation,
        arguments: dict[str, Any],
        brain_names: Sequence[str],
        grant: Grant,
    ) -> str:
        """Try each brain in turn, moving on after a NotFoundError, such as for an unknown id."""
        is_by_id = any(arguments.get(name) for name in _ID_ARGUMENTS)
        if operation.effect != "read" and not is_by_id:
            brain_names = brain_names[:1]  # something new goes to the first brain only
        not_found_errors = []
        for name in brain_names:
            try:
                reply = operation.text(self._service.run(operation, arguments, name, grant))
            except NotFoundError as error:
                not_found_errors.append(error)
            else:
                return f"{brain_heading(name)}\n{reply}" if not_found_errors else reply
        raise not_found_errors[0]


def _chosen_tool_names(available: Collection[str], choice: str) -> list[str]:
    presets = {"core": CORE_TOOLS, "all": available}
    words = [word.strip() for word in choice.split(",")]
    names = [name for word in words for name in presets.get(word, [word])]
    if unknown := [name for name in names if name not in available]:
        listing = ", ".join(available)
        raise InputError(
            f"There is no tool {unknown[0]!r:.60}: use core, all, or some of {listing}."
        )
    return names


def _mask_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Mask the secrets in each argument, except in `path`, which must still name its file.

    The values are masked one by one. Given the whole dict, `mask_data` would take the argument
    named `key` for an API key.
    """
    from ecphora.language.secrets import mask_data

    return {
        name: value if name == "path" else mask_data(value) for name, value in arguments.items()
    }


def _fit_to_budget(reply: str, start: int, budget: int, *, can_repeat: bool) -> str:
    """The reply from character `start` on, cut to `budget` tokens with a notice if it is longer.

    With `can_repeat` (the call only reads), the notice says how to ask for the rest.
    """
    rest = reply[start:]
    if truncate_to_tokens(rest, budget) == rest:
        return rest or "There is no more."

    def notice(end: int) -> str:
        advice = f" For more, call again with start={end} or a larger budget." if can_repeat else ""
        return f"\n[Cut to fit {budget} tokens.{advice}]"

    shown = truncate_to_tokens(rest, budget - count_tokens(notice(len(reply)))).removesuffix("…")
    whole_lines = shown.rpartition("\n")[0]
    if len(whole_lines) > len(shown) // 2:  # end at a line break, unless that loses over half
        shown = whole_lines
    return shown + notice(start + len(shown))
