"""Forecast how an action would go in a situation, without recording an attempt."""

from collections.abc import Mapping

from ecphora.core import Engine
from ecphora.outcomes import precedents
from ecphora.outcomes.results import Forecast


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
