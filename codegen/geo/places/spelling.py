"""The spelling under which names are compared. The gazetteer's build step files them the same way."""

import re
import unicodedata

SILENT = re.compile("[\u0300-\u036f'’‘ʻʼʿ`.]")
LETTERS = str.maketrans({"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
WORDS = {"saint": "st", "sainte": "ste", "sankt": "st", "mount": "mt", "fort": "ft"}


def normal(name: str) -> str:
    """Lower case words, without accents, punctuation or a leading "the"."""
    text = (
        SILENT.sub("", unicodedata.normalize("NFKD", name).lower()).translate(LETTERS).replace("&", " and ")
    )
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split()
    return " ".join(WORDS.get(word, word) for word in words).removeprefix("the ")
