"""Text as search terms: identifiers split, accents folded, words stemmed."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import Stemmer

ACCENTS = re.compile(r"[\u0300-\u036f]")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])")
CLAUSE = re.compile(r"[^\n,;:.]+")
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"([{UNSPACED}]+)|\b([23]d)\b|([^\W\d_{UNSPACED}]{{2,}})")

STOP_WORDS = frozenset(
    """
    a about also am an and any are as at be been being but by can could did do does for from get give had has
    have he her here him his if in into is it its just let lets like me my need no not now of on onto or
    our please pls plz she should so some than thank thanks that the their them then there these they this
    those to too us very want was we were what which who will with would you your cesium cesiumjs
    actually again anything bit cool even hey hi kind kinda little maybe much nice ok okay
    one quick really see show something sort still stuff thing things well dont im ive wanna whats
    al con de del el en la las lo los para por que sobre un una uno unos au aux avec dans des du est et le les
    moi pour qui sur une auf bitte das dem den der die ein eine einem einen einer im ist mir mit und von zu
    zum zur com da dos em na os um uma della di il nel per sul sulla een het op van
    """.split()  # noqa: SIM905
)

#: Words that say little about a request's topic. In a library of a few dozen skills they would
#: otherwise look as rare, and so as telling, as "volcano".
_WEAK = """
    above across add after all along another around away back before behind below between big both bottom
    bring change come create data different display down during each earth end every everything fall far few
    fill find first fix full globe go going good great ground half here high hold how inside keep large last
    left long look low make many map more most near new next number off old only open other out over own per
    place put right round run same scene set side small space start stay stop take tell through top turn two
    three ten under until up use using way when where while whole within without work world
""".split()  # noqa: SIM905
UNITS = r"k?ms?|(?:kilo)?met(?:re|er)s?|mi|miles?|ft|feet|foot|nm|x|times|years?|s|secs?|seconds?|and|to"
#: "3000 ships" and "50k dots", but not "3000 metres" or "2000 to 2010".
MULTITUDE = re.compile(rf"\b(?:\d{{1,3}}[, ]?000|\d{{2,3}}k)\b(?!\s*(?:{UNITS})\b)", re.IGNORECASE)


def words(text: str) -> list[str]:
    """Lower-case words without the commonest ones. Chinese and Japanese give overlapping pairs."""
    folded = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    folded, found = MULTITUDE.sub("thousands", folded), []
    for unspaced, dimensions, word in WORD.findall(HUMP.sub(" ", folded).casefold()):
        if unspaced:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
        elif word not in STOP_WORDS:
            found.append(dimensions or word)
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer has state, so threads cannot share one.
    return Stemmer.Stemmer("english", 0).stemWord(word.replace("colour", "color"))


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def pairs(text: str) -> list[str]:
    """Neighbouring words joined, which finds phrases and lets "pointcloud" meet "point cloud"."""
    return [first + second for clause in CLAUSE.findall(text) for first, second in pairwise(words(clause))]


WEAK_TERMS = frozenset(map(stem, _WEAK))
