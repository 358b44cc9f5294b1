"""A table spends and waits no more once every seat has failed in the same way."""

import asyncio
from dataclasses import replace

import pytest

from bot.engine.host import Failure
from tests.table import LOST, ScriptedHost, sit

PANEL = "--models opus,sonnet,haiku"
SIDES = [{"label": "Now", "seats": [1, 3]}, {"label": "Later", "seats": [2]}]
AT_PRICE = Failure("was not asked, as that could have passed the confirmed price")
NO_CREDIT = Failure("was refused because the anthropic account is out of credit (HTTP 400)", kind="no_credit")


@pytest.mark.parametrize("failure", [LOST, NO_CREDIT, "Not a turn."], ids=["time-out", "fault", "invalid"])
@pytest.mark.parametrize(
    ("flags", "kind"),
    [
        ("", "review"),
        ("--format=council", "examination"),
        (f"--format=panel {PANEL}", "critique"),
        (f"--format=tribunal {PANEL}", "pleading"),
        ("--format=assembly --super=Editor", "deepening"),
        ("--format=assembly --super=Editor", "vote"),
    ],
)
async def test_nobody_is_asked_after_a_round_in_which_all_failed_alike(script, flags, kind, failure):
    script.on("comparison", "*", {"positions": SIDES})
    script.on("digest", "*", {"disputes": [{"question": "When?", "sides": SIDES, "key": True}]})
    verdict, host = await sit(script.on(kind, "*", failure), flags)

    assert host.calls[-1].turn.tag() == kind
    assert list(verdict.absent) == [seat.name for seat in host.agenda.seats]
    assert (verdict.confidence, "so the table stopped" in verdict.notes[-1]) == ("low", True)
    assert sum("failed altogether" in note for note in verdict.notes) == 1


@pytest.mark.parametrize(
    ("others", "skeptic", "stops"),
    [
        (LOST, replace(LOST, cause="timed out after 180 s"), True),
        (LOST, NO_CREDIT, False),
        (AT_PRICE, AT_PRICE, False),
    ],
)
async def test_the_chair_still_sums_up_after_unlike_failures_or_at_the_price(script, others, skeptic, stops):
    script.on("statement", "Architect", NO_CREDIT)  # A seat that never took part does not count.
    _, host = await sit(script.on("review", "*", others).on("review", "Skeptic", skeptic))
    assert host.calls[-1].turn.tag() == ("review" if stops else "ruling")


async def test_an_assemblys_seats_do_not_each_wait_out_one_fault_in_turn(script, monkeypatch):
    ask, waiting, at_once = ScriptedHost.ask, [], []

    async def slowly(host, call):
        waiting.append(call)
        await asyncio.sleep(0)
        at_once.append(len(waiting))
        await asyncio.sleep(0)
        waiting.remove(call)
        return await ask(host, call)

    monkeypatch.setattr(ScriptedHost, "ask", slowly)
    _, host = await sit(script.on("deepening", "*", LOST), "--format=assembly")

    seats = len(host.agenda.seats)
    assert seats > 3
    assert at_once[seats:] == [1, 1] + [seats - 2] * (seats - 2)
