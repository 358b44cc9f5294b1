"""The bill and the wait of single tables. Each part yields its measures as (name, figure)."""

import asyncio
import re
from dataclasses import replace
from statistics import median

from bot.engine.formats import FORMAT_NAMES
from tests.benchmarks.driving import (
    baseline,
    cards,
    clear,
    command,
    confirm,
    long_thread,
    offered,
    run,
    settle,
)
from tests.harness import id_of
from tests.standins.models_billing import size_of
from tests.standins.models_calls import Block
from tests.standins.script import Script, longest_path
from tests.table import catalog

PRICES = catalog("anthropic", "openai")
STAGES = 3  # The floor is the latency of this many calls, one after another.
PACK_BILL = "Input billed for a debate on a 20,000-token pack, in multiples of the pack: Anthropic, OpenAI"
PACK_WAIT = "✅ to pin over the floor in those same debates, with 8 s calls and a post a second"
SHORT_WAIT = "✅ to pin over the floor, with one message and 1 s calls, median of 3: Slack, Discord"
CPU = "CPU for one debate, from the command to the pin, mean of 10: Slack, Discord"


def multiple(calls, pack=None, *, cached=True):
    """The input billed, framing included, in multiples of sending only the evidence once.

    Each call is set against the evidence as its own model counts it, at that model's plain rate.
    """
    if pack is None:
        shared = max((call.shared for call in calls), key=len)
        pack = shared[shared.rindex("<evidence") : re.search("(?s).*</evidence>", shared).end()]
    total = 0
    for call in calls:
        rates, usage = PRICES.model(f"{call.vendor}/{call.model}").price.tiers[0], call.usage
        write, read = (rates.cache_write / rates.input, rates.cache_read / rates.input) if cached else (1, 1)
        billed = usage.input + usage.cache_write * write + usage.cache_read * read
        total += float(billed) / size_of(replace(call, blocks=[Block(pack, "user")], schema=None))
    return total


async def debate(made):
    """One debate on Slack with Claude and one on Discord with GPT, side by side, on the longest path."""
    await made.start()
    made.models.answer = longest_path(Script())
    clear(made)
    for workspace, model in zip(made.workspaces, ("sonnet", "gpt"), strict=True):
        await command(workspace, long_thread, f"--all={model}")
    await settle(lambda: len(offered(made)) == 2)
    made.models.latency = 8
    for workspace in made.workspaces:
        workspace.delay = 1  # Both platforms allow about one post a second in a channel.
    seconds = await asyncio.gather(*(run([card]) for card in offered(made)))
    bills = ([call for call in made.models.calls if call.vendor == each] for each in ("anthropic", "openai"))
    yield PACK_BILL, ", ".join(f"{multiple(calls):.2f}" for calls in bills)
    yield PACK_WAIT, ", ".join(f"{each / (STAGES * 8):.3f}" for each in seconds)


async def follow_up(made):
    """A question to the Skeptic, just after a debate on the long pack."""
    await made.start()
    figures = []
    for workspace, model in zip(made.workspaces, ("sonnet", "gpt"), strict=True):
        [(_, card)] = waiting = await cards(made, [workspace], long_thread, f"--all={model}")
        await run(waiting)
        whole = sum(cost(call, call.usage) for call in made.models.calls)
        text = f"{id_of(card)} Skeptic, why?"
        await workspace.command("Lead", text, card.channel, card.thread, verb="followup")
        await settle(lambda: len(offered(made)) == 2)
        await confirm(offered(made)[1:])
        await workspace.post("Follow-up for")
        call = made.models.calls[-1]
        cold = replace(call.usage, cache_read=0, cache_write=call.usage.cache_write + call.usage.cache_read)
        figures.append([f"{cost(call, usage) / whole:.2f}" for usage in (call.usage, cold)])
    for cache, shares in zip(("warm", "cold"), zip(*figures, strict=True), strict=True):
        yield (
            f"A follow-up over its debate's cost, on that pack with a {cache} cache: Anthropic, OpenAI",
            ", ".join(shares),
        )


def cost(call, usage):
    return PRICES.model(f"{call.vendor}/{call.model}").price.of(usage)


async def debate_baseline(made):
    made.models.latency, pack = 8, "\n".join(long_thread())
    [seconds] = (await baseline(made, pack))["seconds"]
    yield PACK_BILL, f"{multiple(made.models.calls, pack):.2f}"
    yield PACK_WAIT, f"{seconds / (STAGES * 8):.3f}"


async def wait(made):
    await made.start()
    ratios = []
    for workspace in made.workspaces:
        seconds = []
        for _ in range(3):
            made.models.latency = 0  # Framing comes before ✅, so it need not be waited for.
            waiting = await cards(made, [workspace])
            made.models.latency = 1
            seconds.append(await run(waiting))
        ratios.append(f"{median(seconds) / STAGES:.3f}")
    yield SHORT_WAIT, ", ".join(ratios)


async def wait_baseline(made):
    made.models.latency = 1
    yield SHORT_WAIT, f"{median((await baseline(made, runs=3))['seconds']) / STAGES:.3f}"


async def cpu(made):
    await made.start()
    made.models.latency, figures = 0.1, []
    for workspace in made.workspaces:
        await run(await cards(made, [workspace]))
        before = made.cpu_seconds()
        for _ in range(10):
            await run(await cards(made, [workspace]))
        figures.append(f"{(made.cpu_seconds() - before) * 100:.0f} ms")
    yield CPU, ", ".join(figures)


async def cpu_baseline(made):
    made.models.latency = 0.1
    yield CPU, f"{sum((await baseline(made, runs=11))['cpu'][1:]) * 100:.0f} ms"


async def formats(made):
    await made.start()
    made.models.latency, made.models.answer = 0.3, longest_path(Script())
    for name in (each for each in FORMAT_NAMES if each != "debate"):
        lineup = ",".join(PRICES.only(["anthropic"]).lineup("balanced")[: 5 if name == "tribunal" else 3])
        seats = f"--models {lineup}" if name in ("panel", "tribunal") else "--all=sonnet"
        await run(await cards(made, made.workspaces[:1], long_thread, f"--format={name} {seats}"))
        billed, plain = (multiple(made.models.calls, cached=each) for each in (True, False))
        yield (
            f"Input billed for the {name} on that pack (and without the cache)",
            f"{billed:.2f} ({plain:.2f})",
        )
