"""`OPERATIONS`, the table of all operations, and the decorator that adds a function to it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from ecphora.errors import InputError

if TYPE_CHECKING:
    from ecphora import Brain

Effect = Literal["read", "write", "destructive"]
Function = TypeVar("Function", bound=Callable[..., Any])

REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Done:
    """The result of a verb that has nothing else to return."""

    message: str
    count: int = 1


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One argument of an operation. Its type is one that JSON can carry."""

    name: str
    type: Any
    default: Any
    help: str
    positional: bool  # on a command line it is an argument, not an option

    @property
    def required(self) -> bool:
        return self.default is REQUIRED


@dataclass(frozen=True, kw_only=True)
class Operation:
    """A verb, with all that the command line, MCP and HTTP need in order to offer it."""

    command: str  # "recall", or with a group "working put"
    topic: str  # the heading that it is listed under, from `topics`
    help: str
    parameters: tuple[Parameter, ...]
    result: Any  # the type that `run` returns
    effect: Effect
    whole_store: bool = False  # it affects or lists other brains, so it is not an MCP tool
    reports_progress: bool = False  # `run` also takes `progress`, a function of (done, total)
    text: Callable[[Any], str]  # renders a result as compact plain text
    route_only: bool = False  # an HTTP route for programs, with no command or MCP tool
    route_defaults: Mapping[str, Any] = field(default_factory=dict)  # see `operation`
    function: Callable[..., Any]

    @property
    def name(self) -> str:
        """The name of its tool and its route, such as "working_put"."""
        return self.command.replace(" ", "_").replace("-", "_")

    @property
    def summary(self) -> str:
        """The first line of its help."""
        return self.help.partition("\n")[0]

    def run(self, brain: "Brain", /, **arguments: Any) -> Any:
        """Call the function, or raise an EcphoraError. An argument of None takes its default."""
        parameters = {parameter.name: parameter for parameter in self.parameters}
        progress = {"progress": arguments.pop("progress", None)} if self.reports_progress else {}
        for name in arguments:
            if name not in parameters:
                accepted = ", ".join(parameters) or "no arguments"
                raise InputError(f"{self.name} has no argument {name!r:.60}: it takes {accepted}.")
        values = {name: value for name, value in arguments.items() if value is not None}
        for name, parameter in parameters.items():
            if parameter.required and name not in values:
                raise InputError(f"{self.name} needs the argument {name}. {parameter.help}")
        return self.function(brain, **values, **progress)


OPERATIONS: dict[str, Operation] = {}


def operation(
    topic: str,
    effect: Effect,
    text: Callable[[Any], str] | None = None,
    *,
    command: str | None = None,
    whole_store: bool = False,
    route_defaults: Mapping[str, Any] | None = None,
) -> Callable[[Function], Function]:
    """Decorator that adds a function to `OPERATIONS`.

    `topic` is its heading in the help. `effect` says whether it reads, writes or destroys. `text`
    renders its result as plain text; without `text`, it is an HTTP route only. `command` overrides
    the function's name. `whole_store` marks an operation that reaches other brains.
    `route_defaults` replace the function's defaults over HTTP, where a program expects Python's.
    """

    def add(function: Function) -> Function:
        signature = inspect.signature(function)
        entry = Operation(
            command=command or function.__name__.replace("_", "-"),
            topic=topic,
            help=inspect.getdoc(function) or "",
            parameters=parameters_of(function),
            result=signature.return_annotation,
            effect=effect,
            whole_store=whole_store,
            reports_progress="progress" in signature.parameters,
            text=text or str,
            route_only=text is None,
            route_defaults=route_defaults or {},
            function=function,
        )
        OPERATIONS[entry.name] = entry
        return function

    return add


def parameters_of(function: Callable[..., Any]) -> tuple[Parameter, ...]:
    """Describe a function's `Annotated` parameters: all except the first, and `progress`."""
    _, *declared = inspect.signature(function).parameters.values()
    return tuple(
        _describe_parameter(parameter) for parameter in declared if parameter.name != "progress"
    )


def _describe_parameter(declared: inspect.Parameter) -> Parameter:
    annotation, help = get_args(declared.annotation)
    return Parameter(
        name=declared.name,
        type=annotation,
        default=declared.default,
        help=help,
        positional=declared.kind is not declared.KEYWORD_ONLY,
    )


def to_json_data(result: Any) -> Any:
    """A result as the dicts, lists, numbers and strings that JSON can hold."""
    import msgspec

    return msgspec.to_builtins(result)
