"""The table of verbs, and the decorator that adds a function to it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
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
    """A verb, with all that a door needs in order to offer it."""

    command: str  # "recall", or with a group "working put"
    topic: str
    help: str
    parameters: tuple[Parameter, ...]
    result: Any  # the type that `run` returns
    effect: Effect
    whole_store: bool = False  # it names or reveals other brains, so it is no tool
    reports_progress: bool = False  # `run` also takes `progress`, a function of (done, total)
    text: Callable[[Any], str]  # a result as compact plain text
    route_only: bool = False  # it is for programs, such as the inspector: no command and no tool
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
        """The result, or an EcphoraError. An optional argument that is None takes its default."""
        known = {parameter.name: parameter for parameter in self.parameters}
        progress = {"progress": arguments.pop("progress", None)} if self.reports_progress else {}
        for name in arguments:
            if name not in known:
                choice = ", ".join(known) or "no arguments"
                raise InputError(f"{self.name} has no argument {name!r:.60}: it takes {choice}.")
        given = {name: value for name, value in arguments.items() if value is not None}
        for name, parameter in known.items():
            if parameter.required and name not in given:
                raise InputError(f"{self.name} needs the argument {name}. {parameter.help}")
        return self.function(brain, **given, **progress)


OPERATIONS: dict[str, Operation] = {}


def operation(
    topic: str,
    effect: Effect,
    text: Callable[[Any], str] | None = None,
    *,
    command: str | None = None,
    whole_store: bool = False,
) -> Callable[[Function], Function]:
    """Add a function of a brain to the table. Each further parameter is `Annotated[type, help]`.

    With no `text` to render its result, it is an HTTP route only.
    """

    def add(function: Function) -> Function:
        signature = inspect.signature(function)
        added = Operation(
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
            function=function,
        )
        OPERATIONS[added.name] = added
        return function

    return add


def parameters_of(function: Callable[..., Any]) -> tuple[Parameter, ...]:
    """The parameters after the first, but for `progress`."""
    _, *declared = inspect.signature(function).parameters.values()
    return tuple(_describe(parameter) for parameter in declared if parameter.name != "progress")


def _describe(declared: inspect.Parameter) -> Parameter:
    annotation, help = get_args(declared.annotation)
    return Parameter(
        name=declared.name,
        type=annotation,
        default=declared.default,
        help=help,
        positional=declared.kind is not declared.KEYWORD_ONLY,
    )


def as_data(result: Any) -> Any:
    """A result as the lists, maps, numbers and strings of JSON."""
    import msgspec

    return msgspec.to_builtins(result)
