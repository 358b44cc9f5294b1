"""The ceiling, the caps, the queue and the ledger."""

import asyncio
import random
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from bot.engine.formats import FORMAT_NAMES
from storage import sessions
from tests import samples
from tests.harness import BRIEF, QUESTION, QUICK, QUIET, bill, id_of, sql, stored
from tests.standins.models import Failure
from tests.standins.script import PROSE, longest_path
from tests.standins.server import until
from tests.standins.workspace import NO, YES

DENSE = ["数据库迁移风险很高", "{x[i]=~0xF3;}();", "🧑‍🚀🇺🇳🎉", "9f8A7c6E5d4B", "The restore failed. "]
BILLED_FAULTS = [
    Failure.DROPPED,
    Failure.CUT_OFF,
    Failure.MALFORMED,
    Failure.EMPTY,
    Failure.OUTAGE,
    Failure.REFUSAL,
]
EVERY_REVIEW = -1  # Not a rate: each review is cut off, so that the retries are sure to meet the ceiling.
# Every format, flag, kind of dense text, length of thread and rate of billed faults comes at least once.
HARD_TABLES = [
    ("debate", "--depth", DENSE[0], 2000, 0.5),
    ("council", "--preset=diverse", DENSE[1], 400, 0.5),
    ("panel", "", DENSE[2], 2000, 0.2),
    ("tribunal", "--preset=diverse", DENSE[3], 2000, 0),
    ("assembly", "", DENSE[4], 1, 0.5),
    ("debate", "--quick", DENSE[2], 400, 0.5),
    ("tribunal", "--quick", DENSE[1], 1, 0.5),
    ("debate", "--no-search", DENSE[4], 1, EVERY_REVIEW),
]


@pytest.fixture
def unbounded(team, monkeypatch):
    """The settings for xAI, whose output cap leaves out the reasoning that it bills."""
    monkeypatch.setenv("XAI_API_KEY", team.models.KEY)
    return f'[providers.xai]\nbase_url = "{team.models.compatible_url}"\n'


async def test_the_providers_own_bill_never_passes_the_card(team, both_vendors, monkeypatch):
    monkeypatch.setattr("bot.durable.attempts.FIRST_PAUSE", 0.001)
    await team.start(
        "[access]\nweb_search = true\n[caps]\nsession = 50\nperson_day = 999\nworkspace_month = 999"
    )
    team.models.worst_case, script, unasked = True, longest_path(team.script), 0
    assert {name for name, *_ in HARD_TABLES} == set(FORMAT_NAMES)
    for seed, (name, flag, dense, length, rate) in enumerate(HARD_TABLES):
        rng = random.Random(seed)

        def answer(call, rng=rng, dense=dense, rate=rate):
            said = rng.choice(BILLED_FAULTS) if rng.random() < rate else script(call)
            if rate == EVERY_REVIEW and said["turn"]["kind"] == "review":
                return Failure.CUT_OFF
            if isinstance(said, dict) and said["turn"]["kind"] != "framing":
                said["turn"] |= {field: (dense * 99)[:300] for field in PROSE if field in said["turn"]}
            return said

        team.models.answer, team.models.calls = answer, []
        thread = team.thread(dense * length, files={"a.png": samples.png()} if seed == 2 else {})
        card = await team.card(f"{QUESTION} --format={name} {flag} --quiet", thread=thread)
        ending = await team.confirm(card)

        promised = Decimal(re.search(r"Never more than \$([\d.]+)\.", card.text)[1])
        assert bill(team.models) <= stored(card).spent <= promised, seed
        unasked += "could have passed the confirmed price" in ending.text
    assert unasked


async def test_retries_cannot_use_up_the_chairs_money(team):
    team.models.worst_case = True
    for kind in ("statement", "review"):
        for seat in ("Skeptic", "Architect", "User Advocate", "Pragmatist"):
            team.script.on(kind, seat, Failure.CUT_OFF if kind == "review" else {})
    verdict = await team.decide(QUIET)

    assert "was not asked again, as that could have passed the confirmed price" in verdict.text
    assert "Move billing once a restore" in verdict.text


async def test_a_call_that_does_not_fit_yet_waits_for_the_others_to_settle(team, monkeypatch):
    monkeypatch.setattr("bot.durable.attempts.FIRST_PAUSE", 0.001)
    team.models.latency = 0.05
    for kind, seats in (
        ("statement", ["Skeptic"]),
        ("review", ["Skeptic", "Architect", "Pragmatist", "User Advocate"]),
    ):
        for seat in seats:
            team.script.on(kind, seat, Failure.DROPPED, {})

    assert "⚠️" not in (await team.decide(QUIET)).text


async def test_five_ticks_at_once_against_room_for_two_start_exactly_two(team):
    cards = [await team.card(f"{QUESTION} --format=panel --last=0") for _ in range(5)]
    room = stored(cards[0]).ceiling * Decimal("2.5")
    await team.start(f"[caps]\nperson_day = {room}")
    team.script.on("answer", "*", Failure.HANG)
    await asyncio.gather(*(team.workspace.react("Lead", card, YES) for card in cards))
    await until(
        lambda: len(team.workspace.posts("has not started")) == 3 and team.script.count("answer") == 6
    )

    assert sql("SELECT count(*) FROM sessions WHERE status = 'running'") == [(2,)]
    assert re.search(
        r"a person a day, which resets on \d{4}-\d\d-\d\d at 00:00 UTC",
        team.workspace.posts("not started")[0].text,
    )


async def test_a_tick_racing_a_cross_or_the_expiry_has_one_outcome(team, database):
    for number in range(6):
        card = await team.card(f"{QUESTION} --quick --quiet")
        soon = datetime.now(UTC) + timedelta(milliseconds=10 * number**3)
        await database.run(sessions.change, id_of(card), expires_at=soon)
        await asyncio.gather(*(team.workspace.react("Lead", card, e) for e in [YES, NO, YES][number % 3 :]))
        verdict = await team.ending(card)

        asked = sql("SELECT count(*) FROM calls WHERE session_id = :id", id=id_of(card))[0][0] - 1
        endings = [
            post for post in team.workspace.posts(f"#{id_of(card)}") if post is not card and not post.speaker
        ]
        status = stored(card).status
        assert (len(endings), bool(verdict)) == (status in ("stopped", "verdict"), status == "verdict")
        assert asked <= (5 if endings else 0)


@pytest.mark.parametrize(
    ("caps", "flags", "told"),
    [
        ("session = 0.1", "", r"more than the cap of \$0.10 a session\. With --budget=low it would fit"),
        ("", "--max-cost=0.3 --no-search", r"more than --max-cost=0.3\. With --quick it would fit"),
        (
            "workspace_month = 0.001",
            "",
            r"a workspace a month, which resets on \d{4}-\d\d-01.*No cheaper table",
        ),
    ],
)
async def test_a_refusal_names_the_cap_and_a_cheaper_table_and_spends_nothing(team, caps, flags, told):
    await team.start(f"[caps]\n{caps}")

    assert re.search(told, await team.refusal(f"{QUESTION} {flags}"))
    assert team.models.calls == []


async def test_cards_are_rationed_whether_confirmed_or_not(team):
    await team.start("[caps]\ncards_per_hour = 2")
    for _ in range(2):
        await team.card()

    assert re.search(r"limit of 2 cards an hour\. Ask again at \d\d:\d\d UTC", await team.refusal(QUESTION))
    assert await team.card(person="Analyst")


async def test_a_cheap_table_starts_by_itself_only_if_the_admin_says_so(team):
    await team.start("[caps]\nauto_confirm = 0.1")
    asked = [await team.card(f"{QUESTION} {flags}") for flags in ("", "--budget=low --confirm")]

    assert (await team.ending(await team.card(f"{QUIET} --budget=low"))).pinned
    assert [stored(card).status for card in asked] == ["planned"] * 2


async def test_a_table_with_an_unbounded_bill_is_promised_no_limit_and_never_starts_by_itself(
    team, unbounded
):
    await team.start(f"{unbounded}[caps]\nauto_confirm = 2")
    card = await team.card(f"{QUESTION} --quick --all=xai/grok-4.7")

    mixed = await team.card(f"{QUESTION} --format=panel --models=sonnet,haiku,xai/grok-4.7")
    assert ("Planned ceiling: $" in mixed.text, "Never more than" in mixed.text) == (True, False)
    assert "its bill can pass the ceiling" in mixed.text
    assert (await team.ending(await team.card(BRIEF))).pinned
    assert (stored(card).status, stored(card).ceiling < 2) == ("planned", True)


async def test_the_likely_cost_learns_from_finished_tables(team):
    team.models.worst_case, cards = True, []
    for _ in range(4):
        cards.append(await team.card(f"{BRIEF} --all=opus"))
        await team.confirm(cards[-1])
    likely = [(await team.report(card))["cost"]["likely"] for card in cards]

    assert likely[3] == pytest.approx(float(stored(cards[0]).spent), rel=0.05)
    assert likely[3] > 2 * likely[0]


async def test_the_queue_is_fair_and_shows_each_place(team):
    await team.start("[limits]\ntables_at_once = 1")
    team.script.on("statement", "*", Failure.HANG)
    cards = []
    for person in ("Lead", "Lead", "Analyst"):
        cards.append(await team.card(BRIEF, person=person))
        await team.workspace.react(person, cards[-1], YES)
        await until(lambda: re.search("In session|Queued", cards[-1].text))
    await until(lambda: "number 2 in line" in cards[1].text and "number 1 in line" in cards[2].text)
    await until(lambda: team.script.count("statement") == 4)
    team.script.on("statement", "*", {})
    await team.workspace.react("Lead", cards[0], NO)

    assert [(await team.ending(card)).pinned for card in cards[1:]] == [True, True]


async def test_people_see_their_own_usage_and_admins_see_their_workspaces(team):
    await team.start(f'[access]\nadmins = ["{team.workspace.user_id("Admin")}"]')
    await team.decide(BRIEF)
    await team.decide(BRIEF, "Analyst", channel=team.workspace.channel("other"))
    for person, elsewhere in (("Stranger", "workspace = 'T0OTHER'"), ("Gamer", "platform = 'discord'")):
        await team.card(person=person)  # Its framing is paid for. A stand-in has only one workspace.
        sql(f"UPDATE sessions SET {elsewhere} WHERE asker_name = :name", name=person)
    own, everyones = (await team.private("usage")).text, (await team.private("usage", person="Admin")).text

    assert ("Lead" in own, "Analyst" in own, "claude-sonnet-5-6: " in own) == (True, False, True)
    assert all(words in everyones for words in ("Lead", "Analyst", "By day", "By channel", "12 calls"))
    assert (len(team.models.calls), "Stranger" in everyones, "Gamer" in everyones) == (14, False, False)


async def test_cards_from_before_midnight_count_against_each_other_and_a_refusal_is_final(team):
    cards = [await team.card(f"{QUESTION} --last=0") for _ in range(2)]
    sql("UPDATE sessions SET created_at = '2026-01-01 12:00:00'")
    await team.start(f"[caps]\nperson_day = {stored(cards[0]).ceiling * Decimal('1.5')}")
    team.script.on("statement", "*", Failure.HANG)
    for card in cards:
        await team.workspace.react("Lead", card, YES)
    await team.workspace.post("has not started")
    await team.start("")

    assert sorted(stored(card).status for card in cards) == ["planned", "running"]


async def test_a_quick_table_survives_losing_its_whole_first_round(team, monkeypatch):
    monkeypatch.setattr("bot.durable.attempts.FIRST_PAUSE", 0.001)
    for seat in ("Skeptic", "Architect", "Pragmatist", "User Advocate"):
        team.script.on("statement", seat, Failure.DROPPED, {})

    assert "4 of 4 seats" in (await team.decide(f"{QUICK} --quiet")).text
