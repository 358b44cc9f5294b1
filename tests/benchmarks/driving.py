"""What the benchmarks do to a running bot: bring up cards, confirm them, and run the baseline."""

import asyncio
import json
import os
import sys
import time
from itertools import count

from tests.harness import OPENER, QUESTION, ROOT
from tests.standins.models_billing import tokens
from tests.standins.workspace import BOT, YES

NUMBERS = count()


def long_thread():
    """Messages that come to about 20,000 tokens, and that no earlier table has cached."""
    sentence = (
        f"Run {next(NUMBERS)}: the nightly job held the lock while invoices waited, and nobody was paged. "
    )
    return [sentence * 12] * (20_000 // (tokens(sentence * 12) + 25))


async def settle(condition, pause=0.005):
    async with asyncio.timeout(600):
        while not condition():
            await asyncio.sleep(pause)


def offered(made):
    """Each card that can be answered, with its workspace."""
    return [(w, post) for w in made.workspaces for post in w.messages if len(post.reactions) == 2]


async def command(workspace, messages=lambda: [OPENER], flags=""):
    """Ask in a new thread, in a channel of its own."""
    channel, (opener, *rest) = workspace.channel(f"room{next(NUMBERS) % 400}"), messages()
    thread = workspace.start_thread("Lead", opener, channel)
    for text in rest:
        workspace.say("Analyst", text, channel, thread)
    await workspace.command("Lead", f"{QUESTION} {flags}", channel, thread)


def clear(made):
    made.models.calls.clear()
    made.models.answer.asked.clear()
    for workspace in made.workspaces:
        workspace.messages.clear()


async def cards(made, workspaces, messages=lambda: [OPENER], flags=""):
    """One card for each entry of `workspaces`. Earlier tables are cleared away."""
    clear(made)
    for workspace in workspaces:
        await command(workspace, messages, flags)
    await settle(lambda: len(offered(made)) == len(workspaces))
    return offered(made)


async def confirm(waiting):
    await asyncio.gather(*(workspace.react("Lead", card, YES) for workspace, card in waiting))


async def run(waiting):
    """The seconds from the first ✅ to the last pin."""
    began, workspaces = time.monotonic(), {workspace for workspace, _ in waiting}
    await confirm(waiting)
    await settle(
        lambda: sum(post.pinned for w in workspaces for post in w.messages) == len(waiting),
        0.1 if len(waiting) > 1 else 0.002,
    )
    seconds = time.monotonic() - began
    await settle(lambda: all("Finished" in card.text for _, card in waiting))
    assert not [p.text for w in workspaces for p in w.messages if p.author == BOT and "⚠️" in p.text]
    return seconds


async def baseline(made, pack=OPENER, runs=1, tables=1):
    """What `baseline.py` prints. Its calls are left in `made.models.calls`."""
    script, made.models.answer = made.models.answer, lambda _: "A turn of about a hundred words. " * 15
    made.models.calls.clear()
    url = os.environ["ANTHROPIC_BASE_URL"]
    job = {"key": made.models.KEY, "url": url, "pack": pack, "runs": runs, "tables": tables}
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "tests.benchmarks.baseline", cwd=ROOT, **pipes
    )
    out, _ = await process.communicate(json.dumps(job).encode())
    made.models.answer = script
    return json.loads(out)
