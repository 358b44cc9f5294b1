"""Erasing tables, and a person's words. Whoever asks does the job, and the clock finishes what a fault leaves."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bot.ports.chat import TERMINAL, UnsureError
from bot.services import Services
from bot.text import count_of
from bot.upkeep import borrowed, posts
from storage import archive, erasure, erasure_jobs, follow_ups, polls, sessions
from storage.errors import ReplacedError, StorageError
from storage.rows import ErasureRow, Task
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_CARRIES_ON = "The running bot will finish it, and so will the same command."
_ON_THE_PLATFORM = (Task.DELETE_POSTS, Task.REDRAW, Task.REDRAW_VERDICT, Task.REDRAW_REMINDERS)
_WITHDRAWALS = (Task.DROP_PRECEDENT, Task.DROP_ANSWERS_TO, Task.DROP_ANSWERS_BY, Task.DROP_WORDS_BY)


@dataclass(frozen=True)
class Request:
    """`name` is what was asked for, such as "table k3f9".

    `person` is taken off the ledger, the outcomes and the answers, and with `everywhere` out of all evidence.
    """

    name: str
    session_ids: Sequence[str]
    person: str = ""
    everywhere: bool = False

    @property
    def job(self) -> str:
        return erasure_jobs.named(self.name)

    @classmethod
    def for_table(cls, session_id: str) -> "Request":
        return cls(f"table {session_id}", [session_id])


@dataclass(frozen=True)
class Report:
    """`text` says what was done and what was not. `cut_short` means that a fault of the database ended the work."""

    text: str
    cut_short: bool = False


async def erase(services: Services, request: Request) -> Report:
    database, said = services.database, [f"Erased {count_of(len(request.session_ids), 'table')}."]
    found = await borrowed.search_for(database, request.person) if request.person else borrowed.Found()
    await database.run(_begin, request, found.session_ids)
    if request.everywhere:
        others = len(set(found.session_ids) - set(request.session_ids))
        said.append(f"Took their words out of {count_of(others, 'other table')}.")
        if found.unsearchable:
            said.append(
                f"{count_of(found.unsearchable, 'table')} could not be searched, as no authors' ids were stored."
            )
    try:
        unreached = await finish(services, request.job)
    except StorageError as error:
        return Report(f"The erasure is not finished. {error} {_CARRIES_ON}", cut_short=True)
    left = await database.run(erasure_jobs.left, request.job)
    said.append(
        "The ledger keeps " + ("only the amounts." if request.person else "the amounts, and whose they were.")
    )
    if unreached:
        said.append(f"{count_of(unreached, 'post')} could not be deleted or edited: remove them by hand.")
    if away := len({row.session_id for row in left if row.task in _ON_THE_PLATFORM}):
        said.append(f"The platform could not be reached for the posts of {count_of(away, 'table')}.")
    if sitting := len({row.session_id for row in left if row.task in _WITHDRAWALS}):
        said.append(
            f"What was quoted in {count_of(sitting, 'table')} still in session goes at the end of it."
        )
    return Report(" ".join([*said, _CARRIES_ON] if left else said))


async def is_unfinished(services: Services, session_id: str) -> bool:
    """Whether this table's erasure was begun and has work left."""
    return bool(await services.database.run(erasure_jobs.left, Request.for_table(session_id).job))


async def finish_due(services: Services) -> None:
    for job in await services.database.run(erasure_jobs.claim_due):
        try:
            if unreached := await finish(services, job):
                log.warning("an erasure could not delete or edit some posts", extra={"posts": unreached})
        except StorageError as error:  # The other jobs can still have their posts deleted.
            log.warning("An erasure is not finished, and will be tried again. %s", error)


async def finish(services: Services, job: str) -> int:
    """Do all of a job that can be done now. Returns how many posts the platform refused to change."""
    database, unreached = services.database, 0
    for row in await database.run(erasure_jobs.left, job, Task.ERASE):
        await database.run_gently(_erase, row)
    for row in await database.run(erasure_jobs.left, job, *_WITHDRAWALS):
        await database.run_gently(borrowed.withdraw, row)
    for row in await database.run(erasure_jobs.left, job, *_ON_THE_PLATFORM):
        unreached += await _change_posts(services, row)
    for task, work in ((Task.REINDEX, database.rebuild_index), (Task.PURGE, database.purge)):
        for row in await database.run(erasure_jobs.left, job, task):
            await work()
            await database.run(erasure_jobs.done, row)
    return unreached


def _begin(db: Transaction, request: Request, quoting: Sequence[str]) -> None:
    job, person = request.job, request.person
    for session_id in request.session_ids:
        erasure_jobs.add(db, job, Task.ERASE, session_id)
    for session_id in quoting:
        erasure_jobs.add(
            db, job, Task.DROP_WORDS_BY if request.everywhere else Task.DROP_ANSWERS_BY, session_id, person
        )
    if person:
        with_outcomes = erasure.anonymise(db, person)
        for session_id in {*with_outcomes, *polls.discard_by(db, person)}:
            erasure_jobs.add(db, job, Task.REDRAW_VERDICT, session_id)
        # The news of a later adoption mentions those who had a part in the earlier one.
        for decision in (each for session_id in with_outcomes for each in archive.line(db, session_id)):
            erasure_jobs.add(db, job, Task.REDRAW_REMINDERS, decision.session_id)
    for task in (Task.REINDEX, Task.PURGE):
        erasure_jobs.add(db, job, task)


def _erase(db: Transaction, row: ErasureRow) -> None:
    its_follow_ups = [each.session_id for each, _ in follow_ups.of_table(db, row.session_id)]
    for session_id in (*its_follow_ups, row.session_id):
        borrowed.call_in(db, row.job, session_id)
        erasure.erase(db, [session_id])
        erasure_jobs.add(db, row.job, Task.DELETE_POSTS, session_id)
    erasure_jobs.done(db, row)


async def _change_posts(services: Services, row: ErasureRow) -> int:
    session, _ = await services.database.run(sessions.load, row.session_id)
    unreached = 0
    if session.platform in services.chats:
        try:
            if row.task == Task.DELETE_POSTS:
                unreached = await posts.delete_all(services, session)
            elif row.task == Task.REDRAW_REMINDERS:
                unreached = await posts.redraw_reminders(services, session)
            else:
                unreached = await posts.redraw(
                    services,
                    session,
                    replies=row.task == Task.REDRAW,
                    repin=row.subject == borrowed.SUCCESSOR,
                )
        except (UnsureError, ReplacedError):
            return 0
    elif session.platform != TERMINAL:
        return 0
    await services.database.run(_posts_changed, row)
    return unreached


def _posts_changed(db: Transaction, row: ErasureRow) -> None:
    if row.task == Task.DELETE_POSTS:
        erasure.drop_posts(db, row.session_id)
        erasure_jobs.add(db, row.job, Task.PURGE)  # A post's name can hold a seat's.
    erasure_jobs.done(db, row)
