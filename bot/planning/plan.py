"""The plan: everything that the card shows and ✅ agrees to. It is frozen, and stored, when the card is."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from bot.engine.agenda import Agenda
from bot.engine.evidence import Citation, Item, Origin
from bot.engine.follow_up import Asked
from bot.engine.formats import format_of
from bot.engine.order import Order
from bot.engine.rosters import Role
from bot.engine.verdict import TeamVote
from bot.errors import UsageError
from bot.evidence import origins
from bot.evidence.answers import room_for_answers
from bot.evidence.origins import Named
from bot.evidence.pack import with_added
from bot.evidence.sources import Scan, Skip
from bot.frozen import Frozen
from bot.ports.chat import Place
from bot.spending.catalog import Model
from bot.text import clip
from storage import sessions, steps
from storage.rows import PlaceColumns, SessionRow
from storage.steps import Lease
from storage.transaction import Transaction

ROOM_FOR_MESSAGES, ROOM_FOR_PASSAGES = 3500, 9000  # tokens, by the bound in `tokens.most`


class Reading(Frozen):
    """What was read to make the evidence, and what was not."""

    messages: int = 0
    until: datetime | None = None
    """A message that was sent later than this is not in the evidence. None if that was not recorded."""
    speakers: tuple[Named, ...] = ()
    """The ids of the people who wrote the messages, the latest first."""
    files: tuple[Named, ...] = ()
    skipped: tuple[Skip, ...] = ()
    expired: bool = False
    """Whether the evidence has been deleted because of its age."""

    def unread(self, most: int) -> list[str]:
        """Name what was cut or skipped, and why. Documents that the question is about come first, then the latest."""
        skips = sorted(self.skipped, key=lambda skip: skip.mostly_unread)[::-1]
        more = [f"{len(skips) - most} more"] if len(skips) > most else []
        return [*(f"{skip.source} ({clip(skip.reason, 200)})" for skip in skips[:most]), *more]


class Additions(Frozen):
    """Evidence that models add after ✅ and before round one. `transcriber` and `searcher` are the models' keys."""

    scans: tuple[Scan, ...] = ()
    transcriber: str = ""
    searcher: str = ""
    transcripts_cost: Decimal = Decimal(0)
    """What writing the transcripts is likely to cost, for the card."""

    @property
    def pending(self) -> bool:
        return bool(self.scans or self.searcher)


class SearchPlace(Frozen):
    """Somewhere that the chair looks for facts."""

    kind: Literal["channel", "decisions", "brief", "repositories", "folder"]
    name: str
    """What people are told."""
    ids: tuple[str, ...] = ()
    """The channel's id, the decisions' scopes, or the folder's path."""


class FactSearch(Frozen):
    """The chair's search for facts, which happens after ✅ and before any seat speaks."""

    places: tuple[SearchPlace, ...] = ()
    left_out: tuple[Item, ...] = ()
    """Passages of the table's own evidence that did not fit. They are searched too, and then deleted."""
    queries: tuple[str, ...] = ()
    picker: str = ""
    """The model that picks among the candidates. If there is none, the best matches are taken."""
    done: bool = False
    found: tuple[Citation, ...] = ()
    """What was picked. Each is also among the evidence, with its context."""
    report: tuple[str, ...] = ()
    """How far the search reached, or why it failed, as sentences."""

    @property
    def pending(self) -> bool:
        return not self.done and bool(self.places or self.left_out)


class Reconvening(Frozen):
    """How a table is tied to the one that sat on its question before."""

    follows: str
    """The id of the earlier table."""
    chain_id: str
    answers_seen: int = 0
    """The `changes` count of the earlier table's poll, at the time when its answers were read."""
    nothing_new: bool = False
    """Whether this table has no evidence that the earlier one lacked. If so, it never starts without ✅."""
    unprompted: bool = False
    """Whether the bot posted the card by itself, because answers came in. Such a card never starts without ✅."""


class BasePlan(Frozen):
    """What every card asks consent for: a price, and the providers that are sent the words."""

    models: dict[str, Model]
    likely: Decimal = Decimal(0)
    masked: int = 0
    asked_from: Place | None = None
    """For a private table, the channel or thread that it was asked from."""

    @property
    def providers(self) -> list[str]:
        return list(dict.fromkeys(model.provider for model in self.models.values()))

    @property
    def bounded(self) -> bool:
        """Whether every model's bill can be capped, so that the ceiling is a promise."""
        return all(model.bounded for model in self.models.values())

    @property
    def unprompted(self) -> bool:
        """Whether nobody asked for the card, so that its asker has to be told of it."""
        return False

    @property
    def needs_a_reaction(self) -> bool:
        """Whether the card waits for ✅ however cheap it is."""
        return not self.bounded

    def card_minutes(self, usual: float) -> float:
        """How long the card waits. The asker of an unprompted one may be away."""
        return max(usual, 24 * 60) if self.unprompted else usual

    def asked_in(self, row: SessionRow) -> Place:
        """The place whose rules say which providers may see the evidence."""
        return self.asked_from or place_of(row)


class FollowUpPlan(BasePlan):
    """The plan for one question to a finished table."""

    asked: Asked


class Plan(BasePlan):
    """The plan for a table."""

    order: Order
    agenda: Agenda
    composed: tuple[Role, ...] = ()
    """The roles that framing made up for `--table`."""
    notices: tuple[str, ...] = ()
    reading: Reading = Reading()
    additions: Additions = Additions()
    search: FactSearch = FactSearch()
    precedent: Named | None = None
    """The id of a close decision, which the card shows before anyone pays."""
    reconvenes: Reconvening | None = None
    team: TeamVote | None = None
    """Set once the team has been asked, and its answers are among the evidence."""

    @property
    def unprompted(self) -> bool:
        return bool(self.reconvenes and self.reconvenes.unprompted)

    @property
    def needs_a_reaction(self) -> bool:
        repeats = bool(self.reconvenes and self.reconvenes.nothing_new)
        return super().needs_a_reaction or self.order.confirm or self.unprompted or repeats

    @property
    def asks_first(self) -> bool:
        """Whether the team has yet to be asked."""
        return bool(self.order.ask_team) and self.team is None

    @property
    def room_for_facts(self) -> int:
        """The most tokens that the search may add. Passages of documents need more room than messages do."""
        has_documents = self.search.left_out or any(
            each.kind not in ("channel", "decisions", "brief") for each in self.search.places
        )
        smallest_context = min(self.models[seat.model].context for seat in self.agenda.everyone)
        return min(ROOM_FOR_PASSAGES if has_documents else ROOM_FOR_MESSAGES, smallest_context // 10)

    @property
    def room_for_answers(self) -> int:
        return room_for_answers(min(self.models[seat.model].context for seat in self.agenda.everyone))

    def found_outside(self, channel: str) -> list[Item]:
        """Return the evidence that the chair found anywhere but in this channel."""
        return [item for item in self.agenda.evidence if item.origin.found and item.origin.channel != channel]

    def new_since(self, earlier: "Plan") -> list[Item]:
        """Return the items of this plan's evidence that the earlier table did not read."""
        seen = {item.text for item in earlier.agenda.evidence}
        return [item for item in self.agenda.evidence if item.text not in seen]

    def with_motion(self, motion: str, options: Sequence[str]) -> "Plan":
        """Return the plan with this motion and these options.

        If the seats vote on a motion that differs from the question as typed, the asker's words become
        evidence.
        """
        question, evidence = self.order.question, self.agenda.evidence
        reworded = question not in ("", motion) and format_of(self.agenda).framed
        if reworded and not any(item.origin.kind == "question" for item in evidence):
            asked = Item(
                source="the asker's own words",
                spot="the asker",
                text=question,
                origin=Origin(kind="question"),
            )
            evidence = with_added(evidence, [asked])
        return self.with_agenda(
            question=question or motion, motion=motion, options=tuple(options), evidence=evidence
        )

    def with_edited_motion(self, motion: str, options: Sequence[str]) -> "Plan":
        """Like `with_motion`, for a person's correction. The seats must not take the first wording as still meant."""
        plan, source = (
            self.with_motion(motion, options),
            "the asker's first wording, which the question overrides",
        )
        return plan.with_agenda(
            evidence=tuple(
                item.but(source=source) if item.origin.kind == "question" else item
                for item in plan.agenda.evidence
            )
        )

    def with_evidence(self, items: Sequence[Item], skipped: Sequence[Skip] = ()) -> "Plan":
        """Return the plan with more items of evidence. `skipped` is what came up after ✅ and could not be added."""
        reading = self.reading.but(skipped=(*self.reading.skipped, *skipped))
        return self.with_agenda(evidence=with_added(self.agenda.evidence, items)).but(reading=reading)

    def with_agenda(self, **changes: Any) -> "Plan":
        return self.but(agenda=self.agenda.but(**changes))


AnyPlan = Plan | FollowUpPlan


def as_stored(plan: AnyPlan) -> dict[str, Any]:
    """Turn a plan into JSON, without its prompts.

    The prompts explain the fields of the turns, so they must always come from the running code.
    """
    return plan.model_dump(mode="json", exclude={"agenda": {"prompts"}})


def from_stored(body: dict[str, Any]) -> AnyPlan:
    if "asked" in body:
        return FollowUpPlan.model_validate(body)
    plan = Plan.model_validate(body | {"agenda": body["agenda"] | {"prompts": {}}})
    return plan.with_agenda(prompts=dict(format_of(plan.agenda).prompts))


def store_plan(db: Transaction, session_id: str, plan: AnyPlan) -> None:
    body = as_stored(plan)
    sessions.store_plan(db, session_id, body, origins.keys_in(body))


def store_running_plan(db: Transaction, lease: Lease, plan: Plan) -> None:
    """Store a plan whose evidence has grown, so that a resumed table is given the very same evidence."""
    steps.check_lease(db, lease)
    store_plan(db, lease.session_id, plan)


def load_any_plan(db: Transaction, session_id: str) -> tuple[SessionRow, AnyPlan]:
    """Load a session and its plan. The session must have had a card, and must not have been erased."""
    row, body = sessions.load(db, session_id)
    return row, from_stored(body)


def load_plan(db: Transaction, session_id: str) -> tuple[SessionRow, Plan]:
    """Load a table's session and plan. Raise `UsageError` if the id belongs to a follow-up."""
    row, plan = load_any_plan(db, session_id)
    if isinstance(plan, FollowUpPlan):
        raise UsageError(f"#{row.id} is a follow-up. Its table is #{plan.asked.session_id}.")
    return row, plan


def place_of(row: PlaceColumns) -> Place:
    """Return the place in a row's columns. For a session, this is where it was asked for and where its card is."""
    return Place(row.platform, row.workspace, row.channel, row.thread, row.private)
