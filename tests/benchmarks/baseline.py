"""The plainest council: three stages of parallel SDK calls, with no caching, storage or posting.

It reads one job from standard input, and prints its times and its memory.
"""

import asyncio
import json
import resource
import sys
import time

import httpx2
from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient

STAGES = (4, 4, 1)


async def main(job):
    pool = DefaultAsyncHttpxClient(limits=httpx2.Limits(max_connections=1000))
    anthropic = AsyncAnthropic(api_key=job["key"], base_url=job["url"], http_client=pool)

    async def call(prompt):
        messages = [{"role": "user", "content": prompt}]
        reply = await anthropic.messages.create(model="claude-sonnet-5-6", max_tokens=2500, messages=messages)
        return reply.content[-1].text

    async def council():
        heard = []
        for seats in STAGES:
            heard += await asyncio.gather(*(call("\n".join([job["pack"], *heard])) for _ in range(seats)))

    seconds, cpu = [], []
    for _ in range(job["runs"]):
        began, used = time.monotonic(), time.process_time()
        await asyncio.gather(*(council() for _ in range(job["tables"])))
        seconds.append(time.monotonic() - began)
        cpu.append(time.process_time() - used)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(json.dumps({"seconds": seconds, "cpu": cpu, "megabytes": megabytes}))


if __name__ == "__main__":
    asyncio.run(main(json.load(sys.stdin)))
