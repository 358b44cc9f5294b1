import asyncio
import io
import re
from collections import Counter
from pathlib import Path

import pytest

from bot.commands.usage import this_month
from bot.errors import RoundtableError, UsageError
from bot.evaluation.cards import NAMES
from storage import ledger
from tests.evaluation.scripting import SEATS, TABLE_CALLS, by_case, script_votes, write_cases
from tests.harness import bill, configure, sql
from tests.standins.models import Failure
from tests.standins.server import until


async def test_the_figures_follow_from_the_votes(run, models):
    write_cases(5)
    no = Failure.REFUSAL
    invented = {
        "vote": "option_2",
        "arguments": [{"claim": "So.", "quote": "Nobody said this", "evidence": ""}],
    }
    hedged = {"vote": "option_2", "condition": "Rehearse it."}
    script = models.answer.on("opinion", "*", by_case(2, 1, no, 2, 3))
    script_votes(
        script,
        "statement",
        (2, 2, invented, hedged),
        (1, 1, 1, 2),
        (2, 2, 1, 1),
        (2, 2, 2, 1),
        (no, no, 2, 2),
    )
    script_votes(script, "review", (2, 2, 2, hedged), (2, 2, 1, 2), (2, 2, 2, 1), (2, 2, 1, 1), (2, 2, 2, 2))

    report = await run()

    assert [[way["mark"] for way in case["ways"].values()] for case in report["cases"]] == [
        ["right", "right", "right", "right", "right"],
        ["wrong", "wrong", "right", "wrong", "right"],
        ["failed", "split", "right", "failed", "right"],
        ["right", "right", "split", "right", "split"],
        ["wrong", "failed", "failed", "wrong", "failed"],
    ]
    counts = {
        way: [s[n] for n in ("right", "wrong", "split", "failed")] for way, s in report["scores"].items()
    }
    assert counts == {
        "once": [2, 2, 0, 1],
        "blind": [2, 1, 1, 1],
        "table": [3, 0, 1, 1],
        "majority": [2, 2, 0, 1],
        "asked": [3, 0, 1, 1],
    }
    assert report["scores"]["table"]["accuracy"] == 0.6
    assert report["chance"] == pytest.approx(1 / 3)
    assert (report["wins"], report["losses"], report["better"]) == (2, 1, None)
    assert (report["votes"], report["votes_fixed"], report["votes_spoiled"]) == (16, 3, 1)
    assert (report["quotes_found"], report["quotes_dropped"]) == (5, 1)

    card = await run(as_json=False)
    for words in (
        "One call: 2 of 5 · 40% (12% to 77%) · 1 failed",
        "Full table: 3 of 5 · 60% (23% to 88%) · 1 split · 1 failed",
        "Full table against one call: 2 to 1 · p = 1.000 · neither is shown to be better",
        "fixed 3 and spoiled 1 of 16 votes",
        "A seat declined to answer (2 times)",
    ):
        assert words in card


@pytest.mark.parametrize(("once", "seats", "better"), [(1, 2, "table"), (2, 1, "once")])
async def test_one_is_called_better_only_when_chance_is_unlikely(run, models, once, seats, better):
    write_cases(6)
    models.answer.on("opinion", "*", {"vote": f"option_{once}"})
    models.answer.on("statement", "*", {"vote": f"option_{seats}"})
    five, six = await run("--quick", limit=5), await run("--quick")
    assert (five["p"], five["better"]) == (1 / 16, None)
    assert (six["p"], six["better"]) == (1 / 32, better)
    assert f"p = 0.031 · {NAMES[better].lower()} did better" in await run("--quick", as_json=False)


async def test_a_vote_for_none_of_the_options_is_wrong(run, models):
    none = {"vote": "none_of_these", "instead": "Buy a faster disk."}
    for kind in ("opinion", "statement", "review"):
        models.answer.on(kind, "*", none)
    models.answer.on("ruling", "*", {"outcome": "none_of_these"})
    ways = (await run())["cases"][0]["ways"]
    assert {(way["mark"], way["option"]) for way in ways.values()} == {("wrong", "none of these")}


async def test_the_majority_is_of_separate_calls_with_the_options_rotated(run, models):
    models.answer.on("opinion", "*", {"vote": "option_1"}, {"vote": "option_3"}, {"vote": "option_2"})
    (case,) = (await run())["cases"]
    _, *voters = [asked for asked in models.answer.asked if asked.kind == "opinion"]
    assert (case["ways"]["once"]["mark"], case["ways"]["majority"]["mark"]) == ("wrong", "right")
    assert len(voters) == case["plain_calls"] > 3
    assert f"Majority of calls: {len(voters)} such calls a case" in run.err
    orders = Counter("".join(asked.all(r'<option id="option_(\d)"')) for asked in voters)
    assert set(orders) == {"123", "231", "312"}
    assert max(orders.values()) - min(orders.values()) <= 1


async def test_the_table_is_scored_on_its_verdict_and_not_its_count(run, models):
    models.answer.on("ruling", "*", {"outcome": "option_2", "ground": "They missed the nightly job."})
    ways = (await run())["cases"][0]["ways"]
    assert (ways["blind"]["option"], ways["table"]["option"]) == ("Migrate", "Batch the job")


@pytest.mark.parametrize("name", ["council", "assembly"])
async def test_other_formats_are_scored_with_no_web_search(run, models, name):
    for kind in ("examination", "vote"):
        models.answer.on(kind, "*", {"vote": "option_2", "position": "option_2"})
    report = await run(f"--format={name}")
    marks = [way["mark"] for way in report["cases"][0]["ways"].values()]
    assert marks == ["wrong", "wrong", "right", "wrong", "right"]
    assert not any(call.search for call in models.calls)


async def test_the_single_call_has_the_chairs_model_and_evidence_and_nobody_sees_the_answer(run, models):
    write_cases(1, "The café’s job holds the lock.", "utf-16")
    (case,) = (await run("--models=haiku,haiku,haiku,haiku"))["cases"]
    once, seat, *_, chair = models.calls[: 1 + TABLE_CALLS]
    assert len(models.calls) == 1 + TABLE_CALLS + case["plain_calls"]
    assert seat.model != once.model == chair.model
    assert (once.system, once.shared, once.effort) == (chair.system, chair.shared, chair.effort)
    assert "The café’s job" in once.shared
    assert not any("secret reason" in call.text or "name-0" in call.text for call in models.calls)


async def test_spending_is_in_the_ledger_and_nothing_is_in_the_archive(run, models, database):
    scores = (await run())["scores"]
    calls = [cost / 1e9 for (cost,) in sql("select cost from calls order by created_at")]
    assert [score["cost"] for score in scores.values()] == pytest.approx(
        [calls[0], sum(calls[1:5]), sum(calls[1:10]), sum(calls[10:]), sum(calls[1:10])]
    )
    assert 0 < scores["blind"]["seconds"] < scores["table"]["seconds"]
    (total,) = await database.run(ledger.totals, "channel", this_month())
    assert (total.key, total.cost) == ("eval", pytest.approx(bill(models)))
    assert sql("select count(*) from decisions") == [(0,)]
    assert await database.run(ledger.recent_costs, "debate", 20) == []


async def test_it_shows_the_price_and_asks_first(run, models, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    await run(yes=False)
    ceiling = float(re.search(r"About \$[\d.]+\. Never more than \$([\d.]+)\. Start\?", run.err)[1])
    assert (run.ok, models.calls, sql("select * from sessions")) == (False, [], [])
    await run(yes=False)
    assert run.ok
    assert sql("select ceiling from sessions") == [(round(ceiling * 1e9),)]


async def test_caps_refuse_a_run_before_any_call(run, models):
    write_cases(9)
    with pytest.raises(RoundtableError, match="more than --max-cost=2"):
        await run("--max-cost=2")
    configure("[caps]\nsession = 0.05")
    with pytest.raises(RoundtableError, match=r"the cap of \$0.05 a session"):
        await run()
    assert models.calls == []


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--format=panel", "own words"),
        ("--format=tribunal", "own words"),
        ("--options=a,b", "own options"),
        ("--ask-team", "before and after"),
    ],
)
async def test_what_cannot_be_scored_is_refused(run, flag, cause):
    with pytest.raises(UsageError, match=cause):
        await run(flag)


async def test_a_run_in_which_every_call_fails_says_why_and_fails(run, models):
    models.answer = lambda _: Failure.NO_CREDIT
    assert "out of credit" in await run(as_json=False)
    assert not run.ok


async def test_a_stopped_run_resumes_without_buying_a_finished_call_again(run, models):
    write_cases(2)
    await run(limit=1)
    models.answer.on("review", "Skeptic", Failure.HANG, {})
    finished = len(models.calls) + TABLE_CALLS - 1  # the single call, and all but one review and the ruling
    running = asyncio.create_task(run())
    await until(
        lambda: len(models.calls) > finished and sql("select sum(settled) from calls") == [(finished,)]
    )
    running.cancel()
    await asyncio.wait([running])
    hung = [asked for asked in models.answer.asked if (asked.kind, asked.seat) == ("review", "Skeptic")][-1]

    report = await run()

    assert "Resuming, with 1 done and 1 to go" in run.err
    again, ruling, *voters = models.answer.asked[finished + 1 :]
    assert len(voters) == report["cases"][1]["plain_calls"]
    assert (again, ruling.kind) == (hung, "ruling")
    ways = report["cases"][1]["ways"]
    assert (ways["table"]["option"], ways["table"]["seconds"]) == ("Migrate", None)
    assert ways["blind"]["seconds"] > 0


async def test_a_finished_run_is_free_to_see_again_until_something_changes(run, models, monkeypatch):
    async def bought(*flags, **options):
        before = len(models.calls)
        case = (await run("--quick", *flags, **options))["cases"][0]
        return (len(models.calls) - before) / (1 + TABLE_CALLS - len(SEATS) + case["plain_calls"])

    write_cases(2)
    assert await bought(limit=1) == 1
    assert await bought() == 1
    assert await bought("--max-cost=0", yes=False) == 0
    assert await bought(limit=1, fresh=True) == 1
    assert await bought() == 1
    assert await bought("--depth", limit=1) == 1
    assert await bought("--all=haiku", limit=1) == 1
    write_cases(2, "Something else happened.")
    assert await bought(limit=1) == 1
    monkeypatch.setattr("bot.evaluation.trials.load", lambda *_: {"once": 'Your task is an "opinion".'})
    assert await bought(limit=1) == 1


async def test_a_case_may_have_eight_options(run, models):
    cases = Path("cases.toml")
    cases.write_text(
        cases.read_text().replace('"Batch the job", "Wait"', '"B", "C", "D", "E", "F", "G", "Batch the job"')
    )
    for kind in ("opinion", "statement"):
        models.answer.on(kind, "*", {"vote": "option_8"})
    assert {score["right"] for score in (await run("--quick"))["scores"].values()} == {1}
