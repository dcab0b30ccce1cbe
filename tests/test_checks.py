import math
import warnings

import numpy as np
import pytest

from ecphora import InputError, checks


def test_a_numpy_number_is_taken_without_a_warning():
    with warnings.catch_warnings(action="error"):
        assert checks.number(np.float32(0.5), "reward") == 0.5


@pytest.mark.parametrize("value", [math.inf, math.nan, 10**400], ids=["inf", "nan", "huge"])
def test_a_number_with_no_upper_bound_must_still_be_finite(value):
    with pytest.raises(InputError):
        checks.number(value, "half-life", 0, math.inf)


@pytest.mark.parametrize("check", [checks.number, checks.count, checks.flag])
def test_a_wrong_value_of_any_depth_can_be_named(check):
    nested = []
    for _ in range(5000):
        nested = [nested]
    with pytest.raises(InputError):
        check(nested, "limit")
