"""Forecast an attempt, and list past ones."""

from collections.abc import Mapping

from ecphora import checks
from ecphora.engine import Engine, precedents
from ecphora.records.outcomes import StoredAttempt
from ecphora.results.outcomes import Attempt, Forecast


def predict(
    engine: Engine,
    situation: str,
    action: str | None = None,
    *,
    context: Mapping[str, str] | None = None,
) -> Forecast:
    action = None if action is None else precedents.check_action(action)
    case = precedents.read_case(engine, situation, context)
    with engine.view() as view:
        return precedents.forecast(view, precedents.gather(view, case, action))


def attempts(engine: Engine, *, limit: int = 100) -> list[Attempt]:
    """The attempts that were last started or finished, newest first."""
    limit = checks.count(limit, "limit")
    with engine.view() as view:
        return [precedents.present(view, found) for found in view.find(StoredAttempt, "", limit)]
