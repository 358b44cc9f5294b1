"""The tables. Money is a whole number of billionths of a dollar, so that sums are exact on any database."""

from datetime import UTC, datetime
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, Dialect, Index, TypeDecorator
from sqlmodel import Field, SQLModel


def now() -> datetime:
    return datetime.now(UTC)


class Dollars(TypeDecorator[Decimal]):
    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else int(Decimal(value).scaleb(9).to_integral_value(ROUND_CEILING))

    def process_result_value(self, value: int | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-9)


class Status(StrEnum):
    DRAFT = "draft"
    PLANNED = "planned"
    RUNNING = "running"
    VERDICT = "verdict"
    SPLIT = "split"
    ESCALATED = "escalated"
    NO_QUORUM = "no_quorum"
    STOPPED = "stopped"
    FAILED = "failed"
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    FORGOTTEN = "forgotten"
    NO_TABLE = "no_table"
    """The session exists only to journal the posts about a decision that has no debate."""


class Row(SQLModel):
    """The base of every table.

    An empty default is written as `[]` or `{}`, which pydantic copies. It would inspect a factory's signature
    for each new row, which doubles the time to make one.
    """

    model_config = {"defer_build": True}  # Rows are never validated, so their validators need not be built.


class PlaceColumns(Row):
    """A channel, or a thread in it. These are the fields of `bot.ports.chat.Place`."""

    platform: str
    workspace: str
    channel: str
    thread: str = ""
    private: bool = False


class SessionRow(PlaceColumns, table=True):
    """A session's state and money. Its words are all in other tables, so that they can be erased."""

    __tablename__ = "sessions"
    __table_args__ = (
        Index("ix_sessions_asker", "platform", "workspace", "asker_id", "created_at"),
        Index("ix_sessions_workspace", "platform", "workspace", "created_at"),
        Index("ix_sessions_due", "closed", "status"),
        Index("ix_sessions_format", "format", "created_at"),
    )

    id: str = Field(default="", primary_key=True)
    event: str = Field(unique=True)
    asker_id: str
    asker_name: str
    format: str = ""
    status: str = Status.DRAFT
    closed: bool = False
    """Whether the session's ending has been posted, so that nothing is left to run."""
    unattended: bool = False
    """Whether a script or an agent started it."""
    card_id: str = Field(default="", index=True, sa_column_kwargs={"name": "card"})
    """The id of the message on which ✅ and ❌ count."""
    revision: int = 0
    epoch: int = 0
    """A counter that each new run raises. Every write checks it, so a run that was replaced can change nothing."""
    stalls: int = 0
    """How many runs have begun since the last write to the journal."""
    likely: Decimal = Field(default=Decimal(0), sa_type=Dollars)
    """The estimate before it is corrected by this installation's history."""
    ceiling: Decimal = Field(default=Decimal(0), sa_type=Dollars)
    spent: Decimal = Field(default=Decimal(0), sa_type=Dollars)
    """The cost of the session's calls. A call counts at its reservation until it is settled."""
    created_at: datetime = Field(default_factory=now)
    expires_at: datetime


class PlanRow(Row, table=True):
    __tablename__ = "plans"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    body: dict[str, Any] = Field(sa_type=JSON)
    raw_since: datetime | None = Field(default_factory=now, index=True)
    """When the plan's raw evidence was stored. None once that evidence has been removed."""


class OriginRow(Row, table=True):
    """Says that a session holds words from one person, channel or table, so that an erasure can find them."""

    __tablename__ = "origins"

    key: str = Field(primary_key=True)
    """See `bot.evidence.origins`."""
    session_id: str = Field(primary_key=True, foreign_key="sessions.id", index=True)


class VerdictRow(Row, table=True):
    """All that a table concluded, with every speech."""

    __tablename__ = "verdicts"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    body: dict[str, Any] = Field(sa_type=JSON)


class StepRow(Row, table=True):
    """The journal: a reply, a failure or a post, under a name that is never reused or changed."""

    __tablename__ = "steps"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    name: str = Field(primary_key=True)
    body: dict[str, Any] = Field(sa_type=JSON)


class CallRow(Row, table=True):
    """The ledger: one attempt at a model call."""

    __tablename__ = "calls"

    id: str = Field(primary_key=True)
    session_id: str = Field(foreign_key="sessions.id", index=True)
    model: str
    cost: Decimal = Field(sa_type=Dollars)
    """The amount reserved for the call, and its real cost once it is settled."""
    settled: bool = False
    saved: Decimal = Field(default=Decimal(0), sa_type=Dollars)
    """What the cache took off the price. This is negative for a call that wrote to the cache."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    result: str = ""
    seconds: float = 0
    created_at: datetime = Field(default_factory=now, index=True)


class ChainRow(Row, table=True):
    """The people in charge of a chain, which is all the decisions on one question.

    Its id is its first decision's.
    """

    __tablename__ = "chains"

    id: str = Field(primary_key=True)
    asker_id: str
    """Whoever first asked the question."""
    recorder_id: str | None = None
    """Whoever recorded the chain's first outcome.

    None until there is an outcome, and empty if that person was erased.
    """
    owner_id: str = ""
    """The owner of the chain's latest adopted decision."""


class MadeBy(StrEnum):
    TABLE = "table"
    TEAM = "team"
    """A person logged it."""
    IMPORT = "import"
    """It was read from one of the team's own decision records."""


_STATE = ("superseded_by", "outcome", "result", "due_on", "band", "unattended", "number")


class DecisionRow(PlaceColumns, table=True):
    """An entry in the decision log.

    If a table made the decision, the session with the same id is its debate. The place columns say where the
    posts about the decision go.
    """

    __tablename__ = "decisions"
    __table_args__ = (
        Index("ix_decisions_scope", "scope", "number"),
        Index("ix_decisions_in_channel", "channel", "thread", "scope"),
        Index("ix_decisions_source", "scope", "source"),
        # Lists and the track record are read from these indexes alone.
        Index("ix_decisions_in_scope", "scope", *_STATE, "owner_id", "team_vote"),
        Index("ix_decisions_of_asker", "asker_id", *_STATE, "owner_id", "scope"),
        Index("ix_decisions_of_owner", "owner_id", *_STATE, "scope"),
    )

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(default="", unique=True, index=True)
    chain_id: str = Field(default="", index=True)
    made_by: str
    scope: str
    asker: str
    asker_id: str = ""
    decided_at: datetime = Field(default_factory=now)
    url: str = ""
    question: str = ""
    motion: str = ""
    """The question as it was put to the vote, and as it is shown. Both are empty if no table sat."""
    terms: str = ""
    """Further words by which a search finds the decision."""
    would_change: list[str] = Field(default=[], sa_type=JSON)
    """What would be a reason to decide again."""
    team_decision: str = ""
    """What the team decided, in its own words.

    For an imported record this is its title, and for a table the newest outcome's `instead`.
    """
    reasons: str = ""
    """The table's reasons for its advice or, if no table sat, the team's for its decision."""
    turned_down: str = ""
    """The options that lost."""
    dissent: str = ""
    quotations: list[dict[str, Any]] = Field(default=[], sa_type=JSON)
    """Words from the thread from which the decision was logged, each with its origin."""

    # These are empty unless the decision was imported.
    source: str = ""
    """The name of the record's file."""
    body: str = ""
    """The record's whole text."""
    written_date: str = ""
    """The record's own date, such as 2027-03-31. If it has none, `decided_at` is when it was imported."""
    written_status: str = ""
    written_successor: str = ""
    """The id of the decision by which the record says that it was superseded."""

    # What was advised. These are empty if no table sat.
    format: str = ""
    status: str = ""
    recommendation: str = ""
    count: str = ""
    band: str = ""
    """The table's confidence, or "provisional" or "undecided". It is empty if there was no quorum."""
    unattended: bool = False
    """Whether a script or an agent started the table, so that nobody is expected to record an outcome."""
    team_vote: str = ""
    """Whether the team's own vote "agreed" or "disagreed" with the seats', if it had one."""

    challenged_by: str = ""
    """The id of a follow-up that found a decisive point against the advice, until someone dismisses it."""
    challenge_url: str = ""

    # `storage.decisions` derives these two from the chain.
    reconvened_as: str = ""
    """The id of the next decision in the chain."""
    superseded_by: str = ""

    # `storage.outcomes` copies these from the newest outcome. Until there is one, an imported record's
    # `outcome` follows from its status.
    outcome: str = ""
    latest_note: str = ""
    outcome_note: str = ""
    """The words of all its outcomes so far, for search."""
    result: str = ""
    owner_id: str = ""
    owner_name: str = ""
    due_on: str = ""

    @property
    def challenged(self) -> bool:
        """Whether a challenge stands. Reconvening answers it."""
        return bool(self.challenged_by) and not self.reconvened_as


class ImportRow(Row, table=True):
    """How to recognise an imported record. It holds no words, and outlasts the record's erasure."""

    __tablename__ = "imports"

    number: int | None = Field(default=None, primary_key=True)
    decision_id: str | None = Field(default=None, foreign_key="decisions.id", ondelete="SET NULL", index=True)
    """None once the decision has been erased."""
    scope: str = Field(index=True)
    channel: str
    checksums: dict[str, str] = Field(default={}, sa_type=JSON)
    """See `bot.records.recognising`."""


ADOPTED, REJECTED = "adopted", "rejected"


class OutcomeRow(Row, table=True):
    """What the team did about a decision. The newest row is the current outcome, and the others are its history."""

    __tablename__ = "outcomes"

    number: int | None = Field(default=None, primary_key=True)
    decision_id: str = Field(foreign_key="decisions.id", index=True)
    outcome: str
    instead: str = ""
    """What the team decided in place of the advice that it rejected."""
    note: str = ""
    by_id: str
    by_name: str
    recorded_at: datetime = Field(default_factory=now)
    zone: str = ""
    """The time zone of whoever recorded it."""
    owner_id: str = ""
    owner_name: str = ""
    due_on: str = ""
    """A day, such as 2027-03-31."""
    result: str = ""
    """How the decision turned out. A row with a result also repeats the outcome "adopted"."""


class Occasion(StrEnum):
    LOGGED = "logged"
    """A person logged the decision, and its channel has yet to be shown it."""
    REVISIT = "reminder"
    """Someone asked to be reminded."""
    DUE = "due"
    """The due date has come, so the owner is asked whether the decision worked."""
    OUTCOME = "outcome"
    """An outcome was recorded, and the thread has yet to show it."""
    RESTORED = "restored"
    """The decision applies again, because the adopted decision that superseded it was erased."""


class ReminderRow(Row, table=True):
    """A post that is to be sent to a decision's thread at `due_at`."""

    __tablename__ = "reminders"

    decision_id: str = Field(primary_key=True, foreign_key="decisions.id")
    occasion: str = Field(default=Occasion.REVISIT, primary_key=True)
    key: str = Field(primary_key=True)
    """Together with `occasion`, this names the post in the journal."""
    person_id: str = ""
    """The person to remind. If this is empty, anyone can cancel the reminder."""
    due_at: datetime = Field(index=True)


class Timing(StrEnum):
    BEFORE = "before"
    """The team is asked first, and the table waits."""
    AFTER = "after"
    """The table has sat, and the answers are for the next one."""


class PollRow(Row, table=True):
    """The questions that a session put to the team."""

    __tablename__ = "polls"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    timing: str = Field(primary_key=True)
    questions: list[str] = Field(sa_type=JSON)
    salt: str
    """The secret with which a person's id is hashed into their answer's key.

    It is emptied when the poll closes, after which no key can be traced to a person.
    """
    closes_at: datetime | None = None
    closed: bool = False
    announced: bool = False
    """Whether the questions have been posted."""
    changes: int = 0
    """How many times an answer has been given, changed or withdrawn."""
    card_due_at: datetime | None = Field(default=None, index=True)
    """After a provisional verdict, when its asker is to get a card that reconvenes with the answers."""
    stale: bool = Field(default=False, index=True)
    """Whether the poll's post is out of date, and has to be edited."""


class AnswerRow(Row, table=True):
    """One person's answer. It has no time and no serial number, since either could tell who gave it."""

    __tablename__ = "answers"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    timing: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    author_id: str = ""
    author_name: str = ""
    """Like `author_id`, it is empty if the person left their name off."""
    facts: dict[str, str] = Field(sa_type=JSON)
    """The person's facts, by the name of the form's field."""
    side: str = ""
    reason: str = ""


class Task(StrEnum):
    ERASE = "erase"
    REMOVE_COPIES = "remove copies"
    """Take the words of one origin out of a session's evidence and quotations."""
    DELETE_POSTS = "delete posts"
    DELETE_POSTS_NAMING = "delete posts naming"
    CLEAR_HOME = "clear home"
    REDRAW = "redraw"
    REDRAW_VERDICT = "redraw verdict"
    REDRAW_REMINDERS = "redraw reminders"
    REINDEX = "reindex"
    PURGE = "purge"
    """Clear deleted rows out of the database's files."""


class ErasureRow(Row, table=True):
    """Something that an erasure has yet to do, mostly to one session."""

    __tablename__ = "erasures"

    job: str = Field(primary_key=True)
    task: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    """For `REMOVE_COPIES`, the key of the origin. For `DELETE_POSTS_NAMING` and `CLEAR_HOME`, a person's id."""
    due_at: datetime


class FollowUpRow(Row, table=True):
    """A question to a finished table. A follow-up has its own session, for its card, its cost and its posts."""

    __tablename__ = "follow_ups"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    table_id: str = Field(foreign_key="sessions.id", index=True)
    asked: dict[str, Any] = Field(sa_type=JSON)
    answered: dict[str, Any] = Field(default={}, sa_type=JSON)
    """Empty until the answer is in."""


class PrivateAnswerRow(Row, table=True):
    """What one person was shown, kept for its buttons: a drafted decision, or an answer from the log.

    Its session is erased whole, together with any of the words that went into it.
    """

    __tablename__ = "private_answers"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    body: dict[str, Any] = Field(default={}, sa_type=JSON)
    kept_since: datetime | None = Field(default_factory=now, index=True)
    """None once the body has expired."""


class DigestRow(Row, table=True):
    """A place that is sent its open decisions every week."""

    __tablename__ = "digests"

    scope: str = Field(primary_key=True)
    platform: str
    place: dict[str, Any] = Field(sa_type=JSON)
    zone: str
    week: str
    """The date of the next digest, which names its post in the journal."""
    due_at: datetime = Field(index=True)
    listed: list[str] = Field(default=[], sa_type=JSON)
    """The ids listed in the digest that is being sent. The post is recorded in the journal of the first id."""


class ChannelDefaultsRow(Row, table=True):
    __tablename__ = "channel_defaults"

    scope: str = Field(primary_key=True)
    flags: dict[str, str] = Field(sa_type=JSON)
    """The flags' values as they are typed, by name. A flag that takes no value has an empty string."""
