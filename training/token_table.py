"""Writes the table that `mcpsurfr.reply.tokens` counts with.

    uv run python -m training.token_table

It holds a checksum of each token of OpenAI's o200k vocabulary (MIT licence), in order of rank.
"""

import zlib
from pathlib import Path

import numpy as np
from rs_bpe.bpe import openai

TOKENS = 199_998
TABLE = Path(__file__).parent.parent / "src" / "mcpsurfr" / "reply" / "o200k.npy"


def main() -> None:
    vocabulary = openai.o200k_base().bpe()
    checksums = [zlib.crc32(vocabulary.decode_tokens([rank])) for rank in range(TOKENS)]
    np.save(TABLE, np.array(checksums, "<u4"))


if __name__ == "__main__":
    main()
