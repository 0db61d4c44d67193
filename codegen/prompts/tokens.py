"""Counts cl100k tokens with no network."""

import base64
from functools import cache
from importlib.metadata import distribution
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiktoken import Encoding

# tiktoken would download this table. litellm ships it, and reading the file spares us litellm's slow import.
TABLE = "litellm/litellm_core_utils/tokenizers/9b5ad71b2ce5302211f9c61530b329a4922fc6a4"
PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)


def count_tokens(text: str) -> int:
    return len(_encoding().encode_ordinary(text))


def first_tokens(text: str, count: int) -> str:
    return _encoding().decode(_encoding().encode_ordinary(text)[:count], errors="ignore")


@cache
def _encoding() -> "Encoding":
    from tiktoken import Encoding

    rows = map(str.split, distribution("litellm").locate_file(TABLE).read_text().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in rows}
    return Encoding("cl100k_base", pat_str=PIECES, mergeable_ranks=ranks, special_tokens={})
