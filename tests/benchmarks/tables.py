"""The bill, the wait and the load of a real `roundtable serve`, beside a plain baseline. Linux only.

python3 run.py bench tables [bill wait paced cpu load memory help]
"""

import asyncio
import json
import os
import sys
import time
from itertools import count
from statistics import median, quantiles

from bot.engine.formats import FORMATS
from tests.benchmarks.rig import rig
from tests.harness import OPENER, QUESTION, ROOT, roundtable
from tests.standins.models_billing import tokens
from tests.standins.script import Script, longest_path
from tests.standins.workspace import BOT, YES
from tests.table import catalog

NUMBERS = count()
PRICES = catalog("anthropic", "openai")


def report(measure, ours, baseline="-"):
    print(f"| {measure} | {ours} | {baseline} |", flush=True)


def long_thread():
    """Messages that come to about 20,000 tokens, and that no earlier table has cached."""
    sentence = (
        f"Run {next(NUMBERS)}: the nightly job held the lock while invoices waited, and nobody was paged. "
    )
    return [sentence * 12] * (20_000 // (tokens(sentence * 12) + 25))


async def settle(condition):
    while not condition():
        await asyncio.sleep(0.005)


async def cards(made, workspaces, messages=lambda: [OPENER], flags=""):
    """One card in a thread of its own channel for each entry of `workspaces`. Earlier tables are cleared away."""
    made.models.calls.clear()
    made.models.answer.asked.clear()
    for workspace in made.workspaces:
        workspace.messages.clear()
    for workspace in workspaces:
        channel, (opener, *rest) = workspace.channel(f"room{next(NUMBERS) % 400}"), messages()
        thread = workspace.start_thread("Lead", opener, channel)
        for text in rest:
            workspace.say("Analyst", text, channel, thread)
        await workspace.command("Lead", f"{QUESTION} {flags}", channel, thread)

    def ready():
        return [(w, p) for w in made.workspaces for p in w.messages if len(p.reactions) == 2]

    await settle(lambda: len(ready()) == len(workspaces))
    return ready()


async def run(made, offered):
    """The seconds from the first ✅ to the last pin."""
    began = time.monotonic()
    await asyncio.gather(*(workspace.react("Lead", card, YES) for workspace, card in offered))
    pause = 0.1 if len(offered) > 1 else 0.002
    while sum(post.pinned for w in made.workspaces for post in w.messages) < len(offered):
        await asyncio.sleep(pause)
    seconds = time.monotonic() - began
    await settle(lambda: all("Finished" in card.text for _, card in offered))
    assert not [p.text for w in made.workspaces for p in w.messages if p.author == BOT and "⚠️" in p.text]
    return seconds


async def baseline(made, pack=OPENER, vendor="anthropic", runs=1, tables=1):
    script, made.models.answer = made.models.answer, lambda _: "A turn of about a hundred words. " * 15
    made.models.calls.clear()
    urls = {name: os.environ[f"{name.upper()}_BASE_URL"] for name in ("anthropic", "openai")}
    job = {"key": made.models.KEY, "pack": pack, "vendor": vendor, "runs": runs, "tables": tables, **urls}
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "tests.benchmarks.baseline", cwd=ROOT, **pipes
    )
    out, _ = await process.communicate(json.dumps(job).encode())
    made.models.answer = script
    return json.loads(out)


def multiple(calls, pack):
    """The input billed, in multiples of sending the pack once at each call's own model's plain rate."""
    total = 0
    for call in calls:
        rates, usage = PRICES.model(f"{call.vendor}/{call.model}").price.tiers[0], call.usage
        total += (
            usage.input
            + (usage.cache_write * rates.cache_write + usage.cache_read * rates.cache_read) / rates.input
        )
    return float(total / tokens(pack))


async def bill(made):
    made.models.latency, made.models.answer = 0.3, longest_path(Script())
    for vendor, model in (("anthropic", "sonnet"), ("openai", "gpt")):
        for name in FORMATS:
            lineup = ",".join(PRICES.only([vendor]).lineup("balanced")[: 5 if name == "tribunal" else 3])
            seats = f"--models {lineup}" if name in ("panel", "tribunal") else f"--all={model}"
            await run(made, await cards(made, made.workspaces[:1], long_thread, f"--format={name} {seats}"))
            calls, pack = list(made.models.calls), max((call.shared for call in made.models.calls), key=len)
            plain = f"{sum(tokens(call.text) for call in calls) / tokens(pack):.2f} uncached"
            if name == "debate":
                await baseline(made, pack, vendor)
                plain = f"{multiple(made.models.calls, pack):.2f}"
            report(
                f"Input billed, {name}, {vendor} ({tokens(pack):,} tokens)",
                f"{multiple(calls, pack):.2f}",
                plain,
            )


async def wait(made):
    made.models.latency = 1
    plain = median((await baseline(made, runs=5))["seconds"]) / 3
    for workspace in made.workspaces:
        ours = median([await run(made, await cards(made, [workspace])) for _ in range(5)]) / 3
        report(f"✅ to pin, 1 s calls, {workspace.name}", f"{ours:.3f}", f"{plain:.3f}")


async def paced(made):
    """Both platforms allow about one post a second in a channel, so each post takes that long."""
    made.models.latency = 8
    plain = (await baseline(made, "\n".join(long_thread())))["seconds"][0] / 24
    for workspace in made.workspaces:
        workspace.delay = 1
        ours = await run(made, await cards(made, [workspace], long_thread)) / 24
        report(
            f"✅ to pin, 8 s calls, long pack, paced posts, {workspace.name}", f"{ours:.3f}", f"{plain:.3f}"
        )


async def cpu(made):
    made.models.latency = 0.1
    plain = median((await baseline(made, runs=21))["cpu"][1:])
    for workspace in made.workspaces:
        await run(made, await cards(made, [workspace]))
        before = made.cpu_seconds()
        for _ in range(20):
            await run(made, await cards(made, [workspace]))
        ours = (made.cpu_seconds() - before) / 20
        report(
            f"CPU for one debate, command to pin, {workspace.name}",
            f"{ours * 1000:.0f} ms",
            f"{plain * 1000:.0f} ms",
        )


async def load(made):
    offered, acknowledgements = await cards(made, made.workspaces * 100), []
    made.models.latency = 15
    running = asyncio.create_task(run(made, offered))

    async def probe(workspace):
        began = time.monotonic()
        await workspace.command("Analyst", "", workspace.channel(), verb="help")
        acknowledgements.append(time.monotonic() - began)

    async with asyncio.TaskGroup() as probes:
        while not running.done():
            probes.create_task(probe(made.workspaces[next(NUMBERS) % 2]))
            await asyncio.sleep(0.1)
    peak, plain = made.megabytes("VmHWM"), await baseline(made, tables=200)
    report(
        "200 tables at once, 15 s calls", f"{running.result() / 45:.3f}", f"{plain['seconds'][0] / 45:.3f}"
    )
    report("Peak memory under that load", f"{peak:.0f} MB", f"{plain['megabytes']:.0f} MB")
    p99 = quantiles(acknowledgements, n=100)[-1]
    report(f"Acknowledging under that load, p99 of {len(acknowledgements)}", f"{p99 * 1000:.0f} ms")


async def memory(made):
    sizes = []
    for _ in range(100):
        await run(made, await cards(made, made.workspaces * 10))
        sizes.append(made.megabytes())
    report(
        "Memory after 2,000 tables, against 200",
        f"{sizes[-1]:.0f} MB / {sizes[9]:.0f} MB = {sizes[-1] / sizes[9]:.3f}",
    )


async def help_(_):
    seconds = []
    for _ in range(9):
        began = time.monotonic()
        await roundtable("--help")
        seconds.append(time.monotonic() - began)
    report("`roundtable --help`, median of 9", f"{median(seconds):.2f} s")


async def main(names):
    measures = {each.__name__.rstrip("_"): each for each in (bill, wait, paced, cpu, load, memory, help_)}
    report("Measure", "Roundtable", "Baseline")
    for name in names or measures:
        async with rig() as made:
            await made.start()
            await measures[name](made)
            assert made.errors() == []


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
