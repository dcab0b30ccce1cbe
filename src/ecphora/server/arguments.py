"""Describe an operation's parameters as a JSON schema, and validate the arguments sent for them."""

from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import msgspec

from ecphora import checks, settings
from ecphora.errors import InputError
from ecphora.operations import Operation, Parameter


def schema_of(parameters: Sequence[Parameter]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {parameter.name: _property_schema(parameter) for parameter in parameters},
    }
    required = [parameter.name for parameter in parameters if parameter.required]
    return schema | {"required": required} if required else schema


def validate_arguments(operation: Operation, raw_arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Convert and check a caller's arguments. Unknown names are left for `Operation.run`."""
    arguments = dict(raw_arguments) | convert_arguments(operation.parameters, raw_arguments)
    if "progress" in arguments:  # `Operation.run` accepts it, but only as a Python callback
        raise InputError(f"{operation.name} has no argument 'progress'.")
    if arguments.get("limit") is not None:  # capped, since the whole reply is built in memory
        checks.count(arguments["limit"], "limit", 0, settings.MAX_HITS)
    return arguments


def convert_arguments(
    parameters: Iterable[Parameter], raw_arguments: Mapping[str, Any]
) -> dict[str, Any]:
    """Convert each argument to its parameter's type, and leave out any that is None.

    This is lenient, because language models often send "5" for 5, and "a" for ["a"].
    """
    values = {}
    for parameter in parameters:
        if (value := raw_arguments.get(parameter.name)) is None:
            continue
        if isinstance(value, str | dict) and _takes_only_a_list(parameter):
            value = [value]
        try:
            values[parameter.name] = msgspec.convert(value, parameter.type, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InputError(
                f"The argument {parameter.name} is wrong: {error!s:.200}. {parameter.help}"
            ) from None
    return values


def _takes_only_a_list(parameter: Parameter) -> bool:
    is_union = get_origin(parameter.type) in (Union, UnionType)
    members = set(get_args(parameter.type)) - {NoneType} if is_union else {parameter.type}
    return all(get_origin(member) in (list, Sequence) for member in members)


def _property_schema(parameter: Parameter) -> dict[str, Any]:
    schema = msgspec.json.schema(parameter.type)
    # Drop "or null" from the type. Leaving the argument out means the same, and a plain type is
    # shorter and understood by more MCP clients.
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    if choices:
        schema = choices[0] if len(choices) == 1 else {"anyOf": choices}
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        schema["type"] = "string"
    if parameter.default and not parameter.required:
        schema["default"] = parameter.default
    return schema | {"description": parameter.help}
