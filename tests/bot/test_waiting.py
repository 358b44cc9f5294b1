"""Who goes first, when many calls want to."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from bot import waiting
from bot.session.thread import pause_between_edits
from bot.waiting import FairQueue, Pacer, Slots


@pytest.mark.parametrize(("count", "seats"), [(32, 28), (1, 1)])
async def test_an_urgent_call_never_queues_behind_seats(count, seats):
    slots, entered, gates = Slots(count), [], [asyncio.Event() for _ in range(81)]

    async def call(number, *, urgent):
        async with slots.take(urgent=urgent):
            entered.append(number)
            await gates[number].wait()

    async with asyncio.TaskGroup() as calls:
        for number in range(81):
            calls.create_task(call(number, urgent=number == 80))
        await asyncio.sleep(0)
        assert len(entered) <= count
        if count == seats:
            gates[0].set()
            await asyncio.sleep(0.01)
        assert entered == [*range(seats), 80]
        for gate in gates:
            gate.set()


@pytest.mark.parametrize(("long_passes", "passes"), [(0, 1), (3, 4), (1000, waiting.MOST_PASSES)])
async def test_work_waits_for_a_short_pass_of_the_loop_but_not_for_ever(monkeypatch, long_passes, passes):
    readings = [0, 1] * long_passes + [0, 0]
    clock = iter(readings)
    monkeypatch.setattr(waiting, "thread_time", clock.__next__)

    await Pacer().wait()

    assert len(readings) - len(list(clock)) == 2 * passes


@pytest.mark.parametrize(("tables", "seconds"), [(0, 1.5), (1, 1.5), (20, 30), (200, 30)])
async def test_cards_are_edited_less_often_the_more_tables_sit(tables, seconds):
    queue = FairQueue(200)
    async with AsyncExitStack() as sitting:
        for number in range(tables):
            await sitting.enter_async_context(queue.turn(f"Person {number}"))
        assert pause_between_edits(queue) == seconds
