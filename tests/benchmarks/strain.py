"""The bot under strain. Each part yields its measures as (name, figure)."""

import asyncio
import gc
import time
from statistics import quantiles

from tests.benchmarks.debates import STAGES
from tests.benchmarks.driving import NUMBERS, baseline, cards, command, confirm, offered, run, settle
from tests.benchmarks.rig import NO_CAPS
from tests.harness import OPENER, QUESTION, configure

LOAD_WAIT = "200 tables at once over the floor, with 15 s calls and limits lifted"
LOAD_MEMORY = "Peak memory under that load"


async def load(made):
    await made.start()
    waiting, acknowledgements = await cards(made, made.workspaces * 100), []
    made.models.latency = 15
    gc.disable()  # A pause of the stand-ins would be counted as the bot's.
    running = asyncio.create_task(run(waiting))

    async def probe(workspace):
        began = time.monotonic()
        await workspace.command("Analyst", "", workspace.channel(), verb="help")
        acknowledgements.append(time.monotonic() - began)

    async with asyncio.TaskGroup() as probes:
        while not running.done():
            probes.create_task(probe(made.workspaces[next(NUMBERS) % 2]))
            await asyncio.sleep(0.1)
    gc.enable()
    yield LOAD_WAIT, f"{running.result() / (STAGES * 15):.2f}"
    yield LOAD_MEMORY, f"{made.megabytes('VmHWM'):.0f} MB"
    p99 = quantiles(acknowledgements, n=100)[-1]
    yield "Acknowledging a command under that load, p99", f"{p99 * 1000:.0f} ms"


async def load_baseline(made):
    made.models.latency = 15
    plain = await baseline(made, tables=200)
    yield LOAD_WAIT, f"{plain['seconds'][0] / (STAGES * 15):.2f}"
    yield LOAD_MEMORY, f"{plain['megabytes']:.0f} MB"


async def crowd(made):
    """With the default limits, under which the seats of twenty debates ask for more slots than there are."""
    configure(NO_CAPS)
    await made.start()
    waiting = await cards(made, made.workspaces * 10)
    made.models.latency = 20
    await confirm(waiting)
    await asyncio.sleep(4)
    began = time.monotonic()
    await command(made.workspaces[0])
    await settle(lambda: len(offered(made)) > len(waiting))
    beyond = time.monotonic() - began - made.models.latency
    yield "A new card while 20 debates with 20 s calls run, beyond its own framing call", f"{beyond:.1f} s"


async def burst(made):
    configure(NO_CAPS)
    await made.start()
    workspace, line = made.workspaces[0], f"2026-11-02 09:00:00 INFO {OPENER}\n".encode()
    log, channel = line * (19_000_000 // len(line)), workspace.channel()
    thread = workspace.start_thread("Lead", OPENER, channel)
    for number in range(20):
        workspace.say("Lead", "", channel, thread, files={f"{number}.log": log})
    for _ in range(19):
        await workspace.command("Lead", QUESTION, channel, thread)
    await settle(lambda: len(offered(made)) >= 2, 0.1)
    peak = made.megabytes("VmHWM")
    yield (
        "Peak memory in a burst of 19 commands on twenty 19 MB files, up to the second card",
        f"{peak:,.0f} MB",
    )


async def memory(made):
    await made.start()
    sizes = []
    for _ in range(15):
        await run(await cards(made, made.workspaces * 10))
        sizes.append(made.megabytes())
    yield "Memory after 300 tables, against after 100", f"{sizes[-1] / sizes[4]:.3f} ({sizes[-1]:.0f} MB)"
