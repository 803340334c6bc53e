"""Time limits stop work, also when inner limits catch the interruption."""

from contextlib import suppress

import pytest

from theorems.deadline import OutOfTime, within


def spin():
    while True:
        pass


def test_work_that_ends_gives_its_result():
    assert within(60, lambda: 1 + 1) == 2


def test_endless_work_is_stopped():
    with pytest.raises(OutOfTime):
        within(0.01, spin)


def test_no_inner_work_starts_after_the_outer_limit():
    started = []

    def attempts():
        with suppress(OutOfTime):
            within(60, spin)
        within(60, lambda: started.append(True))

    with pytest.raises(OutOfTime):
        within(0.01, attempts)
    assert not started
