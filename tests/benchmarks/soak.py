"""Kill `roundtable serve` again and again in mid-work, and check that no promise was broken.

Meanwhile the database is locked now and then, and people answer, stop and erase tables at random.

python3 run.py bench soak [KILLS] [SEED]
"""

import asyncio
import json
import random
import re
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path

from bot.engine.formats import FORMAT_NAMES
from tests import forked
from tests.benchmarks.rig import rig
from tests.harness import bill, fork, id_of
from tests.standins.script import longest_path
from tests.standins.server import until
from tests.standins.workspace import NO, YES

OPEN_TABLES = 6
SECONDS_TO_SEE = 1.5  # from a ❌ to the arrival of the last call that may have set out before it was seen
LONG_LOCK = 11  # seconds, which is longer than the bot waits for a lock
PRELOADED = (
    "tests.benchmarks.rig",
    "adapters.slack.platform",
    "adapters.discord.platform",
    "adapters.models.openai",
)


def case_of(text):
    return int(re.search(r"case (\d+)", text)[1])


def tagged(script):
    """Judges see no question, so the disputes carry the case's number to them."""

    def answer(call):
        said = script(call)
        if disputes := said["turn"].get("disputes"):
            said["turn"]["disputes"] = [
                each | {"question": f"Is case {case_of(call.text)} so?"} for each in disputes
            ]
        return said

    return answer


def sql(statement, *values):
    """Unlike the harness's, this reads without the write lock."""
    with closing(sqlite3.connect("roundtable.db", timeout=30)) as db, db:
        return db.execute(statement, values).fetchall()


def unfinished():
    return sql("SELECT count(*) FROM sessions WHERE NOT closed AND status != 'draft'")[0][0]


async def attempt(action):
    """What the bot died before hearing is lost, as it would be on a real platform."""
    with suppress(AssertionError, ConnectionError, TimeoutError):
        async with asyncio.timeout(3):
            await action


class Case:
    """One question in a channel of its own, and what its asker does about it."""

    def __init__(self, number, workspace, seed):
        self.number, self.workspace = number, workspace
        self.channel, self.word = workspace.channel(f"room{number}"), f"zyx{number}word"
        self.chance = chance = random.Random(f"{seed} {number}")
        self.format = chance.choice(list(FORMAT_NAMES))
        self.in_thread, self.asks_team, self.stops, self.erases = (
            chance.random() < share for share in (0.5, 0.2, 0.2, 0.4)
        )
        self.card = self.crossed_at = None

    def posts(self, containing=""):
        return [post for post in self.workspace.posts(containing) if post.channel == self.channel]

    def state(self):
        return sql("SELECT status, closed FROM sessions WHERE id = ?", id_of(self.card))[0]

    async def play(self):
        opener = f"Billing was locked again, says {self.word}."
        thread = self.workspace.start_thread("Lead", opener, self.channel) if self.in_thread else ""
        flags = f"--format={self.format}" + " --ask-team" * self.asks_team
        question = f"Should {self.word} take case {self.number}? {flags}"
        await attempt(self.workspace.command("Lead", question, self.channel, thread))
        while not (cards := self.posts("React ✅")):
            await asyncio.sleep(0.2)
        self.card = cards[0]
        await attempt(self.workspace.react("Lead", self.card, YES))  # whether or not the bot is up
        if self.stops:
            await asyncio.sleep(self.chance.uniform(0, 3))
            self.crossed_at = time.monotonic()
            await attempt(self.workspace.react("Lead", self.card, NO))
        while not self.state()[1]:
            if self.asks_team and self.workspace.connected:
                await attempt(self.answer_and_close())
            await asyncio.sleep(0.3)
        while self.erases and self.state()[0] != "forgotten":
            if self.workspace.connected:
                await attempt(self.erase())
            await asyncio.sleep(0.3)

    async def answer_and_close(self):
        person = f"Analyst{self.number}"
        for post in self.posts("Before the table sits"):
            if "Answer" in post.buttons and not self.workspace.whispers[person]:
                await self.workspace.press(person, post, "Answer")
                await until(lambda: person in self.workspace.forms or self.workspace.whispers[person])
                if person in self.workspace.forms:
                    await self.workspace.submit(person, more=f"I agree with {self.word}.")
            if "Close now" in post.buttons:
                await self.workspace.press("Lead", post, "Close now")

    async def erase(self):
        name = id_of(self.card)
        await self.workspace.command("Lead", name, self.channel, verb="forget")
        offer = await self.workspace.whisper("Lead", f"Erase table #{name}?")
        await self.workspace.press("Lead", offer, "Erase it")


def audit(made, cases):
    """Counts of what happened. Those in capitals are broken promises."""
    found, calls = Counter(), defaultdict(list)
    for call in made.models.calls:
        calls[case_of(call.text)].append(call)
    for case in (case for case in cases if case.card):
        name, bought = id_of(case.card), calls[case.number]
        [(status, ceiling)] = sql("SELECT status, ceiling FROM sessions WHERE id = ?", name)
        ledger = sql("SELECT settled FROM calls WHERE session_id = ?", name)
        turns = len({(call.model, call.prompt) for call in bought})
        seen = Counter(map(_kind, case.posts()))
        expected = _expected_posts(case, status, seen)
        found += {
            f"{case.format} tables": 1,
            f"ended as {status}": 1,
            "tables that asked the team": case.asks_team,
            "tables with a ❌": case.stops,
            "posts": seen.total(),
            "calls": len(bought),
            "calls cut off, and asked again": len(bought) - turns,
        }
        late = [
            call for call in bought if case.crossed_at and call.started > case.crossed_at + SECONDS_TO_SEE
        ]
        for promise, breaches in {
            "POSTS DOUBLED": (seen - expected).total() * (not case.erases),
            "POSTS LOST": (expected - seen).total(),
            "POSTS LEFT BY AN ERASURE": seen.total() * case.erases,
            "VERDICTS UNPINNED": status in ("verdict", "split", "escalated")
            and not all(post.pinned for post in case.posts("AI advice · #")),
            "FINISHED CALLS BOUGHT AGAIN": max(0, sum(settled for (settled,) in ledger) - turns),
            "CALLS UNRECORDED": max(0, len(bought) - len(ledger)),
            "CALLS BEGUN AFTER A ❌": len(late),
            "TABLES OVER THEIR CEILING": bill(made.models, bought) > Decimal(ceiling).scaleb(-9),
        }.items():
            found[promise] += breaches
            if breaches:
                print(f"{promise} in case {case.number}, {status}: {seen - expected}, {expected - seen}")
    stored = b"".join(file.read_bytes() for file in Path().glob("roundtable.db*"))
    erased = [case.word for case in cases if case.card and case.erases]
    found["ERASED WORDS LEFT IN THE FILE"] = sum(word.encode() in stored for word in erased)
    return found


def _expected_posts(case, status, seen):
    if case.erases:
        return Counter()
    if status == "cancelled":
        return Counter(["card"])
    if status in ("stopped", "failed"):  # It has whatever it got as far as posting, once each.
        return Counter({"card", "ending", *(kind for kind in seen if "/" in kind or kind == "questions")})
    verdict = json.loads(sql("SELECT body FROM verdicts WHERE session_id = ?", id_of(case.card))[0][0])
    extras = {"questions": case.asks_team, "answer": verdict["answer"], "objections": verdict["objections"]}
    replies = (f"{each['speaker']}/{each['round']}" for each in verdict["record"])
    return Counter(["card", "verdict", *replies, *filter(extras.get, extras)])


def _kind(post):
    if post.speaker:
        return f"{post.speaker}/{post.text.splitlines()[-1].partition(' · ')[0]}"
    if "No seat was asked" in post.text:  # A cancelled card shows neither its question nor its seats.
        return "card"
    marks = {
        "card": "Seats:",
        "verdict": "AI advice · #",
        "questions": "Before the table sits",
        "objections": "Other objections",
        "answer": "Full answer",
        "ending": "It cost at most",
    }
    return next((kind for kind, mark in marks.items() if mark in post.text), post.text)


class Server:
    """`serve`, forked with its imports done, since those would take most of the soak's time."""

    def __init__(self, workspaces):
        self._workspaces, self._process, self.log = workspaces, None, []

    async def start(self):
        self._process = await fork("serve")
        await until(lambda: all(each.connected for each in self._workspaces), 120)

    async def kill(self):
        if self._process:
            process, self._process = self._process, None
            process.kill()
            self.log += (await process.communicate())[1].decode().splitlines()
            await until(lambda: not any(each.connected for each in self._workspaces))

    def errors(self):
        return [line for line in self.log if not re.search('"(info|warning)"|database is locked by', line)]


async def lock_database(seconds):
    with closing(sqlite3.connect("roundtable.db", timeout=30, check_same_thread=False)) as db:
        await asyncio.to_thread(db.execute, "BEGIN IMMEDIATE")
        await asyncio.sleep(seconds)


async def strain(made, server, kills, seed):
    """Returns the cases, once all that was begun has ended."""
    chance, cases, people = random.Random(seed), [], []
    await server.start()
    began = time.monotonic()
    for kill in range(kills):
        for _ in range(min(3, OPEN_TABLES - unfinished())):
            cases.append(Case(len(cases), made.workspaces[len(cases) % 2], seed))
            people.append(asyncio.create_task(cases[-1].play()))
        await asyncio.sleep(chance.uniform(0, 1.5))
        if kill % 50 == 5 or chance.random() < 0.2:
            await lock_database(LONG_LOCK if kill % 50 == 5 else chance.uniform(0.6, 2))
            await asyncio.sleep(chance.uniform(0, 1))
        await server.kill()
        await server.start()
    print(f"{(time.monotonic() - began) / kills:6.1f} seconds a kill")

    def settled():
        sql("UPDATE erasures SET due_at = '2020-01-01 00:00:00'")  # This spares the wait for the next try.
        playing = any(case.card and not task.done() for case, task in zip(cases, people, strict=True))
        return not (playing or unfinished() or sql("SELECT * FROM erasures"))

    for _ in range(300):
        await asyncio.sleep(1)
        if settled():
            break
    else:
        raise AssertionError("Some tables or erasures never ended.")
    for task in people:
        task.result() if task.done() else task.cancel()
    return cases


async def soak(kills, seed):
    forked.PRELOADED.extend(PRELOADED)
    began = time.monotonic()
    async with rig() as made:
        made.models.answer, made.models.latency = tagged(longest_path(made.models.answer)), 0.15
        _, discord = made.workspaces
        discord.rest.nonce_seconds = 0  # Discord's own guard against repeats must not be what saves us.
        for workspace in made.workspaces:
            workspace.delay = 0.03
        server = Server(made.workspaces)
        try:
            cases = await strain(made, server, kills, seed)
        finally:
            await server.kill()
            print(*server.errors()[:5], sep="\n", end="")
        found = audit(made, cases)
        found["ERRORS LOGGED"] = len(server.errors())
        found["INVALID REQUESTS"] = sum(len(each.violations) for each in (made.models, *made.workspaces))
        found["DAMAGE TO THE FILE"] = int(sql("PRAGMA integrity_check") != [("ok",)])
    found["seconds"] = round(time.monotonic() - began)
    for name in sorted(found, key=lambda name: (name.isupper(), name)):
        print(f"{found[name]:6} {name.lower()}")
    return found["posts"] > 0 and not any(number for name, number in found.items() if name.isupper())


if __name__ == "__main__":
    kills, seed = [*map(int, sys.argv[1:]), 0][:2] if sys.argv[1:] else (200, 0)
    print(f"{kills:6} kills, with seed {seed}")
    sys.exit(0 if asyncio.run(soak(kills, seed)) else 1)
