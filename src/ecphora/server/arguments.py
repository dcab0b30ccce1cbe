"""An operation's parameters as a JSON schema, and the check of what a caller sends for them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args, get_origin

import msgspec

from ecphora import checks, settings
from ecphora.errors import InputError
from ecphora.operations import Operation, Parameter


def schema_of(parameters: Sequence[Parameter]) -> dict[str, Any]:
    schema = {"type": "object", "properties": {each.name: _property(each) for each in parameters}}
    required = [each.name for each in parameters if each.required]
    return schema | {"required": required} if required else schema


def checked(operation: Operation, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, each of its parameter's type. `Operation.run` refuses unknown names."""
    arguments = dict(given) | typed(operation.parameters, given)
    if "progress" in arguments:
        raise InputError(f"{operation.name} has no argument 'progress'.")
    if arguments.get("limit") is not None:  # a reply is built in memory
        checks.count(arguments["limit"], "limit", 0, settings.MOST_HITS)
    return arguments


def typed(parameters: Iterable[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values given for the parameters. As models write them, "5" is 5 and "a" is ["a"]."""
    values = {}
    for parameter in parameters:
        if (value := given.get(parameter.name)) is None:
            continue
        origins = map(get_origin, (parameter.type, *get_args(parameter.type)))
        if isinstance(value, str) and {list, Sequence}.intersection(origins):
            value = [value]
        try:
            values[parameter.name] = msgspec.convert(value, parameter.type, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InputError(
                f"The argument {parameter.name} is wrong: {error!s:.200}. {parameter.help}"
            ) from None
    return values


def _property(parameter: Parameter) -> dict[str, Any]:
    schema = msgspec.json.schema(parameter.type)
    # Leaving an argument out says the same as null, in fewer bytes and to more clients.
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    if len(choices) == 1:
        schema = choices[0]
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        schema["type"] = "string"
    if parameter.default and not parameter.required:
        schema["default"] = parameter.default
    return schema | {"description": parameter.help}
