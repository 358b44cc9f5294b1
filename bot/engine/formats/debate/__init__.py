"""Debate: opposed seats argue blind, review each other anonymously, and a chair weighs the arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from bot.engine.agenda import Agenda, Seat
from bot.engine.cast import Cast, Roles
from bot.engine.data import prompts_of
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.flag import WHO, Flag, words
from bot.engine.format import Format, Help, Stage
from bot.engine.formats.debate.anonymity import Anonymiser, Letter
from bot.engine.formats.debate.rounds import CROSS_REVIEW, STATEMENT
from bot.engine.formats.debate.sketch import simplified
from bot.engine.order import Order
from bot.engine.rosters import Role, role_named, roster
from bot.engine.ruling import Ruling, rule
from bot.engine.table import Table, shown
from bot.engine.tally import backing, movement, ranks, side_of, stand_of
from bot.engine.turns import Arguments, Ballot, Choice, Gaps, MalformedError, Said, Text, Turn
from bot.engine.verdict import Dissent, Point, Verdict
from bot.errors import UsageError

PROMPTS = prompts_of(__name__)
MOST_SEATS = 5
RISK, REBUTTAL = 4, 5  # A position's claims are numbered 1 to 3, and these follow them.


class Statement(Turn):
    kind: Literal["statement"]
    arguments: Arguments
    risk: Said
    headline: Said
    stance: Choice
    gaps: Gaps = Gaps()
    ballot: Ballot


class Review(Turn):
    kind: Literal["review"]
    target: Text
    rebuttal: Said
    concession: Text
    ranking: list[Letter]
    ballot: Ballot


async def debate(table: Table) -> Verdict:
    statements = await table.blind_round(partial(_state, table))
    anonymiser = Anonymiser(table.agenda, list(statements))
    claims = _claims(table, anonymiser, statements)

    reviews: dict[str, Review] = {}
    if not table.agenda.quick:
        reviews = await table.together(partial(_review, table, anonymiser, statements, claims))
        table.note_if_failed("cross-review", reviews)

    options = table.agenda.options
    rebuttals = {
        f"{anonymiser.letter[seat]}{REBUTTAL}": Dissent(
            seat=seat, text=anonymiser.reveal(each.rebuttal), label="objection"
        )
        for seat, each in reviews.items()
    }
    verdict = await rule(
        table,
        first={seat: stand_of(each.ballot, options) for seat, each in statements.items()},
        later={seat: stand_of(each.ballot, options) for seat, each in reviews.items()},
        claims=claims | rebuttals,
        doubts={seat: claims[f"{letter}{RISK}"] for seat, letter in anonymiser.letter.items()},
        record=_record(anonymiser, statements, claims, reviews),
        ranks=ranks(
            {seat: [anonymiser.seat[letter] for letter in each.ranking] for seat, each in reviews.items()}
        ),
    )
    return anonymiser.revealed(verdict)


def cast(order: Order, chosen: Sequence[Role]) -> Cast:
    if len(order.who) > MOST_SEATS:
        raise UsageError(f"A debate has 3 to {MOST_SEATS} seats. For more, add --format=assembly.")
    roles = [role_named(name, roster("debate")) for name in order.who] or chosen or roster("debate")
    return Cast(Roles([Role(role.name, f"{role.brief} {PROMPTS['press']}") for role in roles]))


def stages(agenda: Agenda) -> list[Stage]:
    count = len(agenda.seats)
    review = [] if agenda.quick else [Stage(agenda.seats, Review, count)]
    return [Stage(agenda.seats, Statement), *review, Stage([agenda.chair], Ruling, count * (1 + len(review)))]


async def _state(table: Table, seat: Seat) -> Statement | None:
    options = table.agenda.options
    said = await table.ask(
        seat, Statement, check=lambda it: (side_of(it.stance, options), stand_of(it.ballot, options))
    )
    if said:
        argued, vote = side_of(said.stance, options), stand_of(said.ballot, options)
        torn = argued != vote.side
        stance = f"Argues {backing(argued)}" + (f", but votes {backing(vote.side)}" if torn else "")
        points = [
            Point(text=said.headline, label="In short"),
            *map(table.checked, said.arguments),
            Point(text=said.risk, label="Its own risk"),
            _point("Why it votes so", vote.reason, posted=torn),
            _point("Condition", vote.condition, posted=False),
            Point(text=vote.instead, label="Instead"),
        ]
        table.say(seat, STATEMENT, stance, points)
    return said


async def _review(
    table: Table,
    anonymiser: Anonymiser,
    statements: Mapping[str, Statement],
    claims: Mapping[str, Dissent],
    seat: Seat,
) -> Review | None:
    options, own = table.agenda.options, anonymiser.letter[seat.name]
    blind = statements[seat.name].ballot

    def check(review: Review) -> None:
        stand_of(review.ballot, options)
        if sorted(review.ranking) != sorted(anonymiser.seat):
            raise MalformedError(f"the ranking must hold each of {', '.join(anonymiser.seat)} exactly once")
        if review.target.upper() not in claims or review.target.upper().startswith(own):
            raise MalformedError("the target must be the id of one claim of another position")

    positions = stack(
        _position(anonymiser, name, statements[name], claims) for name in anonymiser.order(seat.name)
    )
    said = await table.ask(
        seat, Review, check=check, positions=fence("record", positions), own=own, blind=blind.vote
    )
    if said:
        target = claims[said.target.upper()]
        before, vote = stand_of(blind, options), stand_of(said.ballot, options)
        points = [
            Point(text=anonymiser.reveal(vote.reason), label="Why"),
            _point("Condition", anonymiser.reveal(vote.condition), posted=before.label != vote.label),
            Point(text=anonymiser.reveal(vote.instead), label="Instead"),
            Point(text=target.text, label=f"Disputes {target.seat}"),
            Point(text=anonymiser.reveal(said.rebuttal), label="Rebuttal"),
            Point(text=anonymiser.reveal(said.concession), label="Concedes"),
        ]
        table.say(seat, CROSS_REVIEW, movement(before, vote), points)
    return said


def _point(label: str, text: str, *, posted: bool) -> Point:
    return Point(label=label, text=text) if posted else Point(label=label, aside=text)


def _claims(table: Table, anonymiser: Anonymiser, statements: Mapping[str, Statement]) -> dict[str, Dissent]:
    claims = {}
    for seat, statement in statements.items():
        letter = anonymiser.letter[seat]
        for number, point in enumerate(map(table.checked, statement.arguments), 1):
            claims[f"{letter}{number}"] = Dissent(
                seat=seat, text=point.text, label="objection", citation=point.citation
            )
        claims[f"{letter}{RISK}"] = Dissent(seat=seat, text=statement.risk, label="risk")
    return claims


def _position(
    anonymiser: Anonymiser, seat: str, statement: Statement, claims: Mapping[str, Dissent]
) -> Fenced:
    """A statement without its author or its blind vote."""
    parts = {
        f"{name} {'risk' if name.endswith(str(RISK)) else 'claim'}": shown(
            anonymiser.hide(claim.text), claim.citation
        )
        for name, claim in claims.items()
        if claim.seat == seat
    }
    headline = anonymiser.hide(statement.headline)
    return turn({"headline": headline, **parts}, position=anonymiser.letter[seat], argues=statement.stance)


def _record(
    anonymiser: Anonymiser,
    statements: Mapping[str, Statement],
    claims: Mapping[str, Dissent],
    reviews: Mapping[str, Review],
) -> Fenced:
    turns = [_position(anonymiser, seat, statements[seat], claims) for seat in anonymiser.letter]
    for seat, letter in anonymiser.letter.items():
        review = reviews.get(seat)
        ballot = (review or statements[seat]).ballot
        parts = {"reason for vote": ballot.reason, "condition": ballot.condition, "instead": ballot.instead}
        if review:
            parts |= {
                f"{letter}{REBUTTAL} rebuttal of {review.target}": review.rebuttal,
                "concedes": review.concession,
            }
        hidden = {name: anonymiser.hide(text) for name, text in parts.items()}
        turns.append(turn(hidden, position=letter, votes=ballot.vote, confidence=ballot.confidence))
    return fence("record", stack(turns))


_FULL = Format(
    name="debate",
    help=Help(
        suits="a proposal that needs its weak points found",
        how="Four opposed seats argue blind, review each other anonymously and vote. A chair weighs the arguments.",
        examples=(
            "Should we move billing to PostgreSQL this quarter?",
            'Should we open the API to partners? --table "security experts"',
        ),
    ),
    prompts=PROMPTS,
    cast=cast,
    run=debate,
    stages=stages,
    flags=(WHO, Flag("table", "A saved table, or one to compose", '"security experts"', words(200))),
    shared=(Statement, Review, Ruling),
)
FORMAT = replace(_FULL, for_small_models=simplified(_FULL))
