from threading import Event, Thread

import pytest

from apps.worker.locks import site_lock

pytestmark = pytest.mark.django_db


def test_a_lock_keeps_out_its_name_alone_until_it_is_released():
    entered = {"same": Event(), "other": Event()}

    def enter(name):
        with site_lock(name):
            entered[name].set()

    with site_lock("same"):
        for name in entered:
            Thread(target=enter, args=[name]).start()
        assert entered["other"].wait(30)
        assert not entered["same"].wait(0.2)
    assert entered["same"].wait(30)
