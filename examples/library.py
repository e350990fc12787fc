"""mcpsurfr as a Python library. It asks the real web: `uv run python examples/library.py`."""

import asyncio
import sys

import mcpsurfr


async def main(question: str) -> None:
    async with mcpsurfr.Client() as client:
        found = await client.search(question)
        print(found.text)

        if found.sources:
            outline = await client.read(found.sources[0].url, outline=True)
            print(outline.text)

        research = await client.research([question, f"{question} examples"], passages=True)
        for page in research.content:
            print(page.url, "was found by", " and ".join(page.found_by))


if __name__ == "__main__":
    try:
        asyncio.run(main(" ".join(sys.argv[1:]) or "Why does SQLite say database is locked?"))
    except mcpsurfr.SearchError as error:
        sys.exit(str(error))
