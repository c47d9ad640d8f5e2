from queue import Queue

import pytest

from apps.worker import loops
from apps.worker.loops import Crew, Loop
from tests.stack.services import wait_for

pytestmark = pytest.mark.django_db
NEVER = 3600


def test_a_call_during_a_step_brings_another_step():
    steps = Queue()

    def step():
        if steps.empty():
            loop.wanted.set()
        steps.put("step")
        return NEVER

    loop = Loop("test", step, finish=lambda: steps.put("finish"))
    crew = Crew(loop)
    crew.start()
    wait_for(lambda: steps.qsize() == 2, "two steps")
    crew.stop()
    assert list(steps.queue) == ["step", "step", "finish"]


def test_a_step_that_fails_is_logged_and_tried_again(monkeypatch, caplog):
    monkeypatch.setattr(loops, "RETRY_SECONDS", 0)
    divisors = [1, 0]
    crew = Crew(Loop("Dividing", lambda: NEVER / divisors.pop()))
    crew.start()
    wait_for(lambda: not divisors, "the second step")
    crew.stop()
    assert caplog.messages == ["Dividing failed"]
