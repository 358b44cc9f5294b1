"""A verdict says only what its seats said, in every format."""

import json
import re
from random import Random
from statistics import median

import pytest

from bot.engine.formats import FORMAT_NAMES
from bot.engine.tally import NONE, OWN_ANSWER, backing, result_words
from tests.standins.script import Script, longest_path, mark
from tests.table import LOST, catalog, sit

PANEL, TRIBUNAL = "--format=panel --models opus,sonnet,haiku", "--format=tribunal"
KINDS = (
    "statement",
    "review",
    "analysis",
    "examination",
    "answer",
    "critique",
    "submission",
    "pleading",
    "opening",
    "deepening",
    "converging",
    "vote",
)
BLIND = ("statement", "analysis", "answer", "submission", "opening")
every_format = pytest.mark.parametrize("flags", [f"--format={name}" for name in FORMAT_NAMES])


def everyone(script, kinds=KINDS, **fields):
    for kind in kinds:
        script.on(kind, "*", fields)
    return script


@pytest.mark.parametrize(
    ("evidence", "words"),
    [
        ("We need storage.", "Use Backblaze (B2) and Cloudflare (D1), and book seat C."),
        ("Who do we hire for position A?", "Position A needs a senior hire."),
    ],
)
async def test_the_teams_own_words_are_never_rewritten(script, evidence, words):
    script.on("ruling", "*", {"recommendation": words}).on("review", "*", {"rebuttal": words})
    verdict, host = await sit(script, evidence=evidence)

    assert verdict.recommendation == words
    assert words in [point.aside for point in host.speeches[-1].points]


@pytest.mark.parametrize("flags", [PANEL, TRIBUNAL])
async def test_an_old_grouping_never_counts_new_answers(script, flags):
    findings = [{"dispute": f"D{n}", "reason": "So.", "side": 1, "confidence": 9} for n in (1, 2, 3)]
    changed = {"recommendation": "Do not move.", "answer": "Do not move.", "findings": findings}
    everyone(longest_path(script), ("critique", "pleading"), **changed)
    verdict, _ = await sit(script.on("synthesis", "*", LOST).on("report", "*", LOST), flags)

    assert (verdict.count, verdict.decided, verdict.confidence) == ("not counted", "", "low")
    assert {(vote.first, vote.final) for vote in verdict.votes} == {("Move it", "Do not move.")}


@pytest.mark.parametrize(("flags", "kind"), [(PANEL, "synthesis"), (TRIBUNAL, "report")])
async def test_a_chair_who_follows_no_seat_is_marked_and_one_who_names_no_real_seat_is_refused(
    script, flags, kind
):
    verdict, _ = await sit(script.on(kind, "*", {"upheld": 0, "recommendation": "Do not move."}), flags)
    assert (verdict.decided, verdict.ground) == (OWN_ANSWER, "The launch needs three writers.")
    assert result_words(verdict) == "the chair's own answer, overruling the count"
    assert ("consensus" in verdict.count, verdict.confidence) == (False, "low")

    verdict, _ = await sit(script.on(kind, "*", {"upheld": 99, "recommendation": "Do not move."}), flags)
    assert verdict.recommendation == "The table voted for “Move it”."
    assert "upheld is a seat's number" in verdict.absent["Chair"]


@pytest.mark.parametrize(
    ("given", "shown"), [("Rehearse a restore.", "Rehearse a restore."), ("", "Only if safe.")]
)
async def test_an_assemblys_conditions_are_counted_and_kept(script, given, shown):
    everyone(script, position="conditional", condition=given, reason="Only if safe.")
    verdict, host = await sit(script, "--format=assembly")

    assert verdict.count == "5 to 0 for (5 with a condition) (40 to 0 by confidence)"
    assert [vote.condition for vote in verdict.votes] == [shown] * 5
    assert shown in host.speeches[-1].points[0].aside


@every_format
@pytest.mark.parametrize(("confidence", "highest"), [(2, "low"), (4, "low"), (7, "medium")])
async def test_the_seats_own_confidence_bounds_the_band(script, flags, confidence, highest):
    verdict, _ = await sit(everyone(script, confidence=confidence), flags)

    assert verdict.confidence == highest
    assert f"{confidence}/10 sure" in " ".join(verdict.basis)


@pytest.mark.parametrize("name", ["debate", "council", "assembly"])
async def test_seats_can_vote_for_none_of_the_options_and_say_what_instead(script, name):
    everyone(script, vote="none_of_these", position="none_of_these", instead="Batch the nightly job.")
    verdict, _ = await sit(script, f"--format={name} --options a,b,c,d,e,f,g,h")

    assert (verdict.decided, verdict.ground, "for none of these" in verdict.count) == (NONE, "", True)
    assert {vote.instead for vote in verdict.votes} == {"Batch the nightly job."}


@pytest.mark.parametrize("confidence", [2, 6, 9, 10])
async def test_three_against_two_win_a_majority_assembly_however_sure_they_are(script, confidence):
    script.on("vote", "*", {"confidence": confidence}).votes(
        "vote", Skeptic=("oppose", 8), Auditor=("oppose", 8)
    )

    assert (await sit(script, "--aggregator majority"))[0].decided == "for"


async def test_a_seat_whose_model_is_not_configured_is_named_and_costs_a_band(script):
    verdict, _ = await sit(script, "--models sonnet,gemini,sonnet,sonnet")

    assert (verdict.count, verdict.confidence) == ("3 to 0 for", "medium")
    assert "Architect did not take its full part." in verdict.basis


async def test_a_panel_asked_for_with_two_models_sits_and_is_never_sure(script):
    verdict, _ = await sit(
        script.on("comparison", "*", {"reasoning_conflicts": True}), "--format=panel --models opus,haiku"
    )

    assert (verdict.count, verdict.confidence) == ("2 to 0 for “Move it”", "medium")
    assert "Only two seats sat." in verdict.basis


async def test_disputes_past_the_limit_are_counted_aloud_and_key_ones_are_heard(script):
    sides = [{"label": "Yes", "seats": [1]}, {"label": "No", "seats": [2]}]
    disputes = [{"question": f"Is point {n} so?", "sides": sides, "key": n == 5} for n in range(1, 6)]
    verdict, host = await sit(script.on("digest", "*", {"disputes": disputes}), TRIBUNAL)

    assert verdict.notes == (
        "2 more disputed points went unheard, past the limit of 3: Is point 3 so? Is point 4 so?",
    )
    assert (verdict.confidence, "consensus" in verdict.count) == ("medium", False)
    assert "Is point 5 so?" in host.prompts("pleading")["claude-haiku-5-5"]


@pytest.mark.parametrize("name", ["council", "panel", "tribunal"])
async def test_a_question_that_wants_an_answer_gets_a_whole_one(script, name):
    verdict, host = await sit(script, f"--format={name}", open_ended=True)

    assert (verdict.status, verdict.answer) == ("verdict", (f"The whole answer of {mark('Chair')}.",))
    assert all(
        f"The whole answer of {mark(seat.name)}." in host.calls[-1].prompt for seat in host.agenda.seats
    )
    assert not any("support, oppose" in call.prompt for call in host.calls)


async def test_a_council_whose_chair_gives_no_answer_says_so(script):
    verdict, _ = await sit(script.on("summation", "*", LOST), "--format=council", open_ended=True)

    assert (verdict.answer, verdict.confidence, len(verdict.objections)) == ((), "low", 2)
    assert verdict.recommendation.startswith("The chair gave no answer.")


@every_format
async def test_each_seat_reads_the_options_in_its_own_order_after_the_shared_prefix(script, flags):
    _, host = await sit(script, f"{flags} --options a,b,c")
    firsts = [re.match(r'<option id="option_(\d)">', call.prompt)[1] for call in host.calls[:3]]

    assert firsts == ["1", "2", "3"]
    assert all(
        asked.choices == ["option_1", "option_2", "option_3"] and "<option" not in asked.shared
        for asked in script.asked
    )


@every_format
async def test_seats_who_judge_that_facts_are_missing_make_the_verdict_provisional(script, flags):
    settled, settled_host = await sit(Script(), flags)
    chair = {"questions": ["One?", "Two?", "Three?", "Four?"]}
    everyone(script, ("ruling", "synthesis", "report", "minute"), **chair)
    unasked, _ = await sit(script, flags)
    verdict, host = await sit(everyone(script, BLIND, settled=5), flags)

    assert [(each.provisional, each.questions) for each in (settled, unasked)] == [(False, ())] * 2
    assert (verdict.status, verdict.provisional, verdict.confidence) == ("verdict", True, "low")
    assert (verdict.questions, len(host.calls)) == (("One?", "Two?", "Three?"), len(settled_host.calls))
    assert f"What does {mark(host.agenda.seats[0].name)} not know?" in host.calls[-1].prompt


async def test_without_the_chair_the_seats_own_questions_are_asked(script):
    verdict, _ = await sit(everyone(script, BLIND, settled=2).on("ruling", "*", LOST))

    assert verdict.questions == tuple(
        f"What does {mark(seat)} not know?" for seat in ("Skeptic", "Architect", "User Advocate")
    )


async def test_one_doubter_does_not_make_it_provisional(script):
    assert not (await sit(script.on("statement", "Skeptic", {"settled": 1})))[0].provisional


async def test_a_small_model_can_say_that_it_does_not_know(script):
    local = catalog("local", providers={"local": {"balanced": "tiny"}})
    verdict, _ = await sit(script.on("opinion", "*", {"the_notes_are_enough": "no"}), models=local)

    assert (verdict.provisional, len(verdict.questions)) == (True, 1)


class Wayward(Script):
    """Votes at random, groups the answers honestly, loses one call, and gives one wild index."""

    def __init__(self, random, lost, wild):
        super().__init__()
        self.random, self.lost, self.wild = random, lost, wild
        self.confidences = random.choice([[2, 6, 8, 9, 10], [2, 6, 8, 9, 10], [8, 9, 10]])

    def reply(self, asked):
        turn, number = super().reply(asked)["turn"], len(self.asked)
        if number == self.lost:
            return LOST
        self._vary(turn, asked)
        if number in (self.wild, self.wild + self.wild % 2):  # Half the time, on the retry too.
            self._spoil(turn)
        return {"turn": turn}

    def _vary(self, turn, asked):
        random = self.random
        choices = [*asked.choices, "none_of_these" if "option_1" in asked.choices else "conditional"]
        side, sure = random.choice(choices[: random.randint(1, 3)]), random.choice(self.confidences)
        changes = {"vote": side, "position": side, "outcome": side, "confidence": sure, "condition": "If so."}
        if asked.kind in ("answer", "critique", "submission", "pleading"):
            changes |= dict.fromkeys(("recommendation", "answer"), side)
        for part in (turn, turn.get("ballot", {})):
            part |= {name: value for name, value in changes.items() if name in part}
        if "positions" in turn:
            said = re.findall(
                r'seat="(\d)"[^>]*>\n(?:.*\n)*?<part name="(?:recommends|now recommends|answer)">(\w+)',
                asked.prompt,
            )
            latest = dict(said + re.findall(r'"seat (\d) answers">(\w+)', asked.prompt))
            turn["positions"] = [
                {"label": label, "seats": [int(n) for n in latest if latest[n] == label]}
                for label in sorted(set(latest.values()))
            ]
            turn |= {"upheld": random.randint(0, len(latest))} if "upheld" in turn else {}
        if "disputes" in turn:
            sides = [{"label": "Yes", "seats": [1]}, {"label": "No", "seats": [2]}]
            turn["disputes"] = [{"question": "Is it so?", "sides": sides, "key": True}]
        if "ground" in turn:
            turn["ground"] = random.choice(["", "They missed the forecast."])

    def _spoil(self, turn):
        index = self.random.choice([-1, 0, 99])
        wild = {
            "upheld": index,
            "dissent_to_keep": index,
            "target": "Z9",
            "outcome": "option_8",
            "allies": ["Nobody"],
        }
        wild |= {"objections": [{"claim": "Z9", "status": "stands"}], "position": "option_8"}
        spots = [(turn, name, value) for name, value in wild.items() if name in turn]
        spots += [(each, "side", index) for each in turn.get("findings", []) if "side" in each]
        spots += [(each, "seats", [index]) for each in turn.get("positions", [])]
        spots += [(turn["ballot"], "vote", "option_8")] if "ballot" in turn else []
        if spots:
            part, name, value = self.random.choice(spots)
            part[name] = value


@every_format
async def test_the_headline_names_no_side_that_the_votes_and_the_marked_ground_do_not_support(flags):
    """Each of the first 18 calls, or none, is the lost one and is the wild one, with options and without."""
    for seed in range(38):
        script = Wayward(Random(seed), lost=seed % 19, wild=(7 * seed + seed // 19 * 4 + 3) % 19)
        print("The seed is", seed)
        check_headline(*await sit(script, f"{flags} {'--options a,b' * (seed // 19)}"), flags)


def check_headline(verdict, host, flags):
    finals = {vote.seat: vote.sides[1] for vote in verdict.votes}
    heads = {side: list(finals.values()).count(side) for side in finals.values()}
    weights = {
        side: sum(vote.confidence for vote in verdict.votes if finals[vote.seat] == side) for side in heads
    }
    score = weights if "assembly" in flags else heads
    named = [
        side
        for side in heads
        if re.search(rf"(?<![\w“]){re.escape(backing(side))}(?! “| none)", result_words(verdict))
    ]

    for seat, side in finals.items() if verdict.grouped else ():
        assert side in [each.stance for each in host.speeches if each.speaker == seat][-1]
    assert bool(verdict.decided) == (verdict.status == "verdict")
    if verdict.ground:
        assert (result_words(verdict).endswith("overruling the count"), set(named) - {verdict.decided}) == (
            True,
            set(),
        )
        assert verdict.confidence != "high"
    elif verdict.decided:
        assert (named, score[verdict.decided] * 2 > sum(score.values())) == ([verdict.decided], True)
    elif verdict.status != "escalated":
        assert named == []
    if verdict.confidence == "high":
        assert not verdict.absent.keys() & finals.keys()
        assert median(vote.confidence for vote in verdict.votes if finals[vote.seat] == verdict.decided) >= 8
    assert not re.search("Nobody|Z9|option_8", json.dumps(verdict.model_dump(exclude={"absent", "notes"})))
