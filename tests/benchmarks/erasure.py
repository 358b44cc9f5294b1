"""What `forget` costs everyone else in a large archive: python3 run.py bench erasure [VERDICTS]

One real table is held, and its rows are copied until the archive is full. Then a second is held and erased
through a real `serve`, while another connection keeps asking for the write lock and people use `show`.
"""

import asyncio
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from storage.database import Database
from tests.benchmarks.rig import rig
from tests.benchmarks.search import BATCH, store
from tests.harness import QUESTION, Team, id_of
from tests.standins.server import until

EVIDENCE = "The restore was never rehearsed, and the locks come back at every month's end. " * 900  # 70 KB
MOST_SECONDS = 1


async def fill(model, verdicts):
    """Each copy has the model's plan, journal and verdict, and words of its own in the search index."""
    with closing(Database("sqlite:///roundtable.db")) as database:
        for first in range(0, verdicts, BATCH):
            await database.run(store, range(1000 + first, 1000 + min(first + BATCH, verdicts)), 1)
    with closing(sqlite3.connect("roundtable.db")) as db:
        db.executescript(f"""
            PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;
            CREATE TEMP TABLE copies AS SELECT id FROM sessions WHERE id != '{model}';
            UPDATE sessions SET status = 'verdict', closed = true;
            UPDATE decisions SET verdict = (SELECT verdict FROM decisions WHERE session_id = '{model}');
            INSERT INTO plans SELECT id, body, cites, raw_since FROM copies, plans WHERE session_id = '{model}';
            INSERT INTO steps SELECT id, name, body FROM copies CROSS JOIN steps WHERE session_id = '{model}';
        """)


def megabytes():
    total = 0
    for file in Path().glob("roundtable.db*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total / 1e6


def take_the_lock():
    with closing(sqlite3.connect("roundtable.db", timeout=120)) as db:
        db.execute("BEGIN IMMEDIATE")


async def longest(attempt, erasing):
    """The most seconds that any attempt took, and the most that was on the disk after one."""
    seconds = size = 0
    while not erasing.done():
        began = time.monotonic()
        await attempt()
        seconds, size = max(seconds, time.monotonic() - began), max(size, megabytes())
        await asyncio.sleep(0.05)
    return seconds, size


def holds(word):
    with Path("roundtable.db").open("rb") as file:
        return any(word in chunk for chunk in iter(lambda: file.read(1 << 24), b""))


async def measure(verdicts):
    async with rig() as made:
        team = Team(made.workspaces[0], made.models)
        await made.start()
        model = await team.decide(thread=team.thread(EVIDENCE))
        await made.kill()
        await fill(id_of(model), verdicts)
        await made.start()
        verdict = await team.decide(f"{QUESTION} zyxquestion", thread=team.thread(f"zyxevidence {EVIDENCE}"))
        await team.workspace.press("Lead", await team.private("forget", id_of(verdict)), "Erase it")
        before, began = megabytes(), time.monotonic()
        erasing = asyncio.create_task(until(lambda: team.workspace.whispers["Lead"], 100))
        (lock, size), (answer, _) = await asyncio.gather(
            longest(lambda: asyncio.to_thread(take_the_lock), erasing),
            longest(lambda: team.private("show", "z9zz", "Analyst"), erasing),
        )
        print(f"{verdicts:,} verdicts in {before:,.0f} MB. {erasing.result()[0].text}")
        print(f"{time.monotonic() - began:6.2f} s until it was reported as done")
        print(f"{answer:6.2f} s at most for a command that reads the database")
        print(f"{lock:6.2f} s at most for another process to get the write lock")
        print(f"{max(size - before, 0):6.0f} MB more on the disk at most")
        left = holds(b"zyx")
        print("Erased words are still in the file." if left else "No erased word is left in the file.")
        return max(lock, answer) <= MOST_SECONDS and not left


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(measure(int(sys.argv[1]) if sys.argv[1:] else 10_000)) else 1)
