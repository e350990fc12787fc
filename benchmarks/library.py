"""Times calls of `mcpsurfr.Client`, in a process that has the stand-in web's environment.

Each line of standard input is `[method, calls]`, where the calls' arguments are to be used at
once. Each line of output has their results.
"""

import asyncio
import json
import sys
import time
from dataclasses import asdict

import mcpsurfr
from benchmarks.client import Message, Result


async def timed(client: mcpsurfr.Client, method: str, arguments: Message) -> Result:
    started = time.perf_counter()
    try:
        text, failed = (await getattr(client, method)(**arguments)).text, False
    except mcpsurfr.SearchError as error:
        text, failed = str(error), True
    return Result(text, failed, time.perf_counter() - started)


async def main() -> None:
    async with mcpsurfr.Client() as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, calls = json.loads(line)
            results = await asyncio.gather(*(timed(client, method, each) for each in calls))
            print(json.dumps([asdict(result) for result in results]), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
