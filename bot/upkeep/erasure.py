"""Erasing tables, decisions and people's words.

The command does what it can at once, and the clock finishes the job.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.access import WITHOUT_CHAT
from bot.evidence import origins
from bot.ports.chat import PlatformUnavailableError
from bot.services import Services
from bot.text import count_of, listed
from bot.upkeep import erasing_copies, posts
from bot.upkeep.pins import refresh
from storage import decisions, erasure, erasure_jobs, follow_ups, outcomes, polls, sessions, steps
from storage.errors import RunReplacedError, StorageError
from storage.rows import (
    ADOPTED,
    DecisionRow,
    ErasureRow,
    MadeBy,
    Occasion,
    ReminderRow,
    Task,
    VerdictRow,
    now,
)
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_WILL_BE_FINISHED = "The running bot will finish it, and so will the same command."
_ON_THE_PLATFORM = (
    Task.DELETE_POSTS,
    Task.DELETE_POSTS_NAMING,
    Task.CLEAR_HOME,
    Task.REDRAW,
    Task.REDRAW_VERDICT,
    Task.REDRAW_REMINDERS,
)
_SUCCESSOR = "successor"
"""The subject of a task to redraw a verdict whose successor was erased. That verdict may be pinned again."""
MOST_NAMED = 10


@dataclass(frozen=True)
class Erasure:
    """What is to be erased."""

    name: str
    """What was asked for, such as "table k3f9"."""
    ids: Sequence[str]
    """The sessions and decisions that are erased completely."""
    origin_keys: Sequence[str] = ()
    """The origins whose words are removed from every other table."""
    person_id: str = ""
    """A person to remove from the ledger, the outcomes and the answers."""
    channel: str = ""
    """A channel whose digests and defaults are deleted."""

    @property
    def job(self) -> str:
        return erasure_jobs.named(self.name)

    @classmethod
    def of_table(cls, table_id: str) -> "Erasure":
        return cls(f"table {table_id}", [table_id])

    @classmethod
    def of_channel(cls, db: Transaction, channel: str) -> "Erasure":
        ids = erasure.matching(db, channel=channel)
        return cls(f"channel {channel}", ids, [origins.from_channel(channel)], channel=channel)

    @classmethod
    def of_person(cls, db: Transaction, person_id: str, *, with_messages: bool) -> "Erasure":
        keys = [
            origins.told_to_the_bot_by(person_id),
            *([origins.posted_by(person_id)] if with_messages else []),
        ]
        return cls(f"person {person_id}", erasure.matching(db, asker_id=person_id), keys, person_id)


@dataclass(frozen=True)
class ErasureReport:
    """What an erasure did and did not do. `cut_short` means that a fault of the database ended the work."""

    text: str
    cut_short: bool = False


async def erase(services: Services, wanted: Erasure) -> ErasureReport:
    database = services.database
    said = await database.run(lambda db: list(_describe_effects(db, wanted)))
    if upgrade_copies := await database.delete_upgrade_copies():  # First, as no task remembers to do this.
        said.append(f"Deleted {listed(upgrade_copies)}, which an earlier upgrade had left.")
    await database.run(_begin, wanted)
    try:
        refused = await finish(services, wanted.job)
    except StorageError as error:
        return ErasureReport(f"The erasure is not finished. {error} {_WILL_BE_FINISHED}", cut_short=True)
    said.append(
        "The ledger keeps "
        + ("only the amounts." if wanted.person_id else "the amounts, and whose they were.")
    )
    if refused:
        said.append(f"{count_of(refused, 'post')} could not be deleted or edited: remove them by hand.")
    return ErasureReport(
        " ".join([*said, *_describe_remaining_tasks(await database.run(erasure_jobs.left, wanted.job))])
    )


def describe(db: Transaction, wanted: Erasure) -> str:
    """Count what goes, as in "2 tables and 1 decision". Those are the decisions on which no table sat."""
    own = sum(
        bool(row and row.made_by != MadeBy.TABLE) for row in (decisions.get(db, each) for each in wanted.ids)
    )
    counts = {"table": len(wanted.ids) - own, "decision": own}
    return listed([count_of(number, noun) for noun, number in counts.items() if number]) or "0 tables"


def _describe_effects(db: Transaction, wanted: Erasure) -> Iterator[str]:
    erased = set(wanted.ids)
    yield f"Erased {describe(db, wanted)}."
    others = {each.session_id for each in erasure.holding(db, wanted.origin_keys)} - erased
    if origins.posted_by(wanted.person_id) in wanted.origin_keys:
        yield f"Took their words out of {count_of(len(others), 'other table')}."
        if unknown := {each.session_id for each in erasure.holding(db, [origins.UNKNOWN_AUTHORS])} - erased:
            yield f"{count_of(len(unknown), 'table')} could not be searched, as no authors' ids were stored."
    elif others:
        yield f"Took the copies out of {count_of(len(others), 'other table')}."
    later = {each.reconvened_as for each in filter(None, (decisions.get(db, each) for each in erased))}
    later = {each for each in later if db.get(VerdictRow, each)}
    if kept := sorted(f"#{each}" for each in later - erased - {""}):
        names = listed(kept) if len(kept) <= MOST_NAMED else count_of(len(kept), "table")
        yield f"The question was reconvened as {names}. A later sitting keeps the question until it is erased too."


def _describe_remaining_tasks(tasks: Sequence[ErasureRow]) -> Iterator[str]:
    if away := len({row.session_id for row in tasks if row.task in _ON_THE_PLATFORM}):
        yield f"The platform could not be reached for the posts of {count_of(away, 'table')}."
    if sitting := len({row.session_id for row in tasks if row.task == Task.REMOVE_COPIES}):
        yield f"What was quoted in {count_of(sitting, 'table')} still in session goes at the end of it."
    if any(row.task == Task.PURGE for row in tasks):
        yield "The database's file is large, so its last traces go when no table is in session."
    if tasks:
        yield _WILL_BE_FINISHED


async def is_unfinished(services: Services, table_id: str) -> bool:
    """Whether this table's erasure was begun and has work left."""
    return bool(await services.database.run(erasure_jobs.left, Erasure.of_table(table_id).job))


async def finish_due(services: Services) -> None:
    for job in await services.database.run(erasure_jobs.claim_due):
        await try_to_finish(services, job)


async def try_to_finish(services: Services, job: str) -> None:
    """Work on a job that no person is waiting for. Any failure is logged, and the clock tries again later."""
    try:
        if refused := await finish(services, job):
            log.warning("an erasure could not delete or edit some posts", extra={"posts": refused})
    except StorageError as error:
        log.warning("An erasure is not finished, and will be tried again. %s", error)


async def finish(services: Services, job: str) -> int:
    """Do all of a job that can be done now. Returns how many posts the platform refused to change."""
    database, refused = services.database, 0
    for task, work in ((Task.ERASE, _erase), (Task.REMOVE_COPIES, erasing_copies.remove)):
        for row in await database.run(erasure_jobs.left, job, task):
            await database.run_then_pause(work, row)
    for row in await database.run(erasure_jobs.left, job, *_ON_THE_PLATFORM):
        refused += await _change_posts(services, row)
    for row in await database.run(erasure_jobs.left, job, Task.REINDEX):
        await database.rebuild_index()
        await database.run(erasure_jobs.done, row)
    purges = await database.run(erasure_jobs.left, job, Task.PURGE)
    if purges and await database.purge():
        await database.run(erasure_jobs.done, *purges)
    return refused


def _begin(db: Transaction, wanted: Erasure) -> None:
    job = wanted.job
    for erased_id in wanted.ids:
        erasure_jobs.add(db, job, Task.ERASE, erased_id)
    erasing_copies.queue_removal(db, job, wanted.origin_keys)
    if wanted.channel:
        erasure.drop_channel_settings(db, wanted.channel)
    if wanted.person_id:
        for session_id in steps.sessions_with(db, steps.mention_prefix(wanted.person_id)):
            erasure_jobs.add(db, job, Task.DELETE_POSTS_NAMING, session_id, wanted.person_id)
        with_outcomes = erasure.anonymise(db, wanted.person_id)
        for decision in with_outcomes:
            _queue_clearing_of_homes(db, job, decision.id)
        for table_id in {*(each.id for each in with_outcomes), *polls.discard_by(db, wanted.person_id)}:
            erasure_jobs.add(db, job, Task.REDRAW_VERDICT, table_id)
        # The news of an outcome mentions those who had a part in the earlier ones of its chain.
        for chain_id in {each.chain_id for each in with_outcomes}:
            for decision in decisions.in_chain(db, chain_id):
                erasure_jobs.add(db, job, Task.REDRAW_REMINDERS, decision.id)
    erasure_jobs.add(db, job, Task.REINDEX)
    erasure_jobs.add_purge(db, job)


def _erase(db: Transaction, task: ErasureRow) -> None:
    """Erase a table or a decision and its follow-ups, and add the tasks that follow from that."""
    its_follow_ups = {each.session_id for each, _ in follow_ups.of_table(db, task.session_id)}
    its_follow_ups |= {
        each.session_id for each in erasure.holding(db, [origins.said_to_table(task.session_id)])
    }
    _queue_clearing_of_homes(db, task.job, task.session_id)
    for erased_id in (*its_follow_ups, task.session_id):
        decision = decisions.get(db, erased_id)
        if decision:
            _queue_changes_to_its_chain(db, task.job, decision)
        erasure.erase(db, erased_id)
        if placed := decision or sessions.get(db, erased_id):
            erasing_copies.queue_removal(
                db, task.job, [origins.from_table(erased_id)], channel=placed.channel
            )
        erasure_jobs.add(db, task.job, Task.DELETE_POSTS, erased_id)
    erasure_jobs.done(db, task)


def _queue_clearing_of_homes(db: Transaction, job: str, listed_id: str) -> None:
    """A table or decision is listed on the home pages of its asker and of anyone who has owned it."""
    if placed := sessions.for_posts(db, listed_id):
        asker_id = (decisions.get(db, listed_id) or placed).asker_id
        for person_id in {asker_id, *(each.owner_id for each in outcomes.history(db, listed_id))} - {""}:
            erasure_jobs.add(db, job, Task.CLEAR_HOME, listed_id, person_id)


def _queue_changes_to_its_chain(db: Transaction, job: str, erased: DecisionRow) -> None:
    for other in decisions.in_chain(db, erased.chain_id):
        if other is erased:
            continue
        was_superseded = other.superseded_by == erased.id
        erasure_jobs.add(db, job, Task.REDRAW_VERDICT, other.id, _SUCCESSOR if was_superseded else "")
        if other.outcome:
            erasure_jobs.add(db, job, Task.REDRAW_REMINDERS, other.id)
        if was_superseded and other.outcome == erased.outcome == ADOPTED and not erased.superseded_by:
            db.add(
                ReminderRow(
                    decision_id=other.id, occasion=Occasion.RESTORED, key=now().isoformat(), due_at=now()
                )
            )


async def _change_posts(services: Services, task: ErasureRow) -> int:
    """Delete or redraw a session's posts, and return how many the platform refused.

    The task is kept for later if the platform is down or not connected. A decision with no session has no
    posts.
    """
    session = await services.database.run(sessions.get, task.session_id)
    refused = 0
    if session and session.platform in services.chats:
        try:
            if task.task == Task.DELETE_POSTS:
                refused = await posts.delete_all(services, session)
            elif task.task == Task.DELETE_POSTS_NAMING:
                refused = await posts.delete_naming(services, session, task.subject)
            elif task.task == Task.CLEAR_HOME:
                await services.chats[session.platform].clear_home(task.subject)
            elif task.task == Task.REDRAW_REMINDERS:
                refused = await posts.redraw_reminders(services, session)
            elif task.task == Task.REDRAW_VERDICT:
                refused = await refresh(services, session.id, repin=task.subject == _SUCCESSOR)
            else:
                refused = await posts.redraw_all(services, session)
            if task.task != Task.DELETE_POSTS:
                refused += await posts.delete_lasting_answers(services, session)
        except (PlatformUnavailableError, RunReplacedError):
            return 0
    elif session and session.platform not in WITHOUT_CHAT:
        return 0
    await services.database.run(_posts_changed, task)
    return refused


def _posts_changed(db: Transaction, task: ErasureRow) -> None:
    if task.task == Task.DELETE_POSTS:
        erasure.drop_posts(db, task.session_id)
    elif task.task == Task.DELETE_POSTS_NAMING:
        steps.discard(db, task.session_id, steps.mention_prefix(task.subject))
    if task.task in (Task.DELETE_POSTS, Task.DELETE_POSTS_NAMING, Task.CLEAR_HOME):
        erasure_jobs.add_purge(db, task.job)  # These rows can contain a seat's name or a person's id.
    erasure_jobs.done(db, task)
