from concurrent.futures import ThreadPoolExecutor

import pytest

from benchsite.server.spool import MEMORY_BYTES, DiskBudget, Spool

BLOCKS = [bytes([number]) * MEMORY_BYTES for number in range(5)]


def test_spools_share_one_budget_and_give_it_back():
    budget = DiskBudget(2 * MEMORY_BYTES)
    with Spool(budget) as waiting:
        waiting.put(BLOCKS[0])
        with Spool(budget) as full:
            for block in BLOCKS[:3]:
                full.put(block)
            with pytest.raises(OSError, match="Too many"):
                waiting.put(BLOCKS[1])
        waiting.put(BLOCKS[1])
        assert list(iter(waiting.take, b"")) == BLOCKS[:2]


def test_without_room_on_disk_an_answer_goes_at_its_readers_pace():
    with ThreadPoolExecutor(1) as pool, Spool(DiskBudget(0)) as spool:
        writing, taken = pool.submit(lambda: [spool.put_or_wait(block) for block in BLOCKS]), []
        while not writing.done():
            taken += iter(spool.take, b"")
        assert [*taken, *iter(spool.take, b"")] == BLOCKS
