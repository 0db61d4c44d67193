"""Skill matching: how well it ranks, how large its prompts are, and how long it takes.

Ranking is scored on the model-labelled requests in tests/skills/requests.txt, and on the corpus if it is
beside the checkout; the skills' vocabulary has been widened after looking at misses in both. Prompt sizes
are cl100k tokens of the first attempt, with default options. Times are the processor time of
`Library.select` on an index that is already built. The library of 1,000 has copies of the built-in script
skills, each with 30 made-up words of its own, so every copy matches whatever its original does.
"""

import random
import string
import time
from dataclasses import replace
from datetime import UTC, datetime
from statistics import median, quantiles

from codegen import prompts
from codegen.options import Options
from codegen.skills import Library, builtin_library
from tests.skills.labelled import labelled_requests, ranking_rates
from tests.support.shared import corpus

OPTIONS = Options()


def prompt_tokens(kind: str, intent: str) -> int:
    selection = builtin_library().select(kind, intent, OPTIONS)
    messages = prompts.first_prompt(kind, intent, selection, OPTIONS, now=datetime.now(UTC))
    return sum(prompts.count_tokens(message["content"]) for message in messages)


def large_library(size: int) -> Library:
    originals = [s for s in builtin_library().skills if s.kind == "script" and not (s.core or s.addon)]
    chance = random.Random(1)

    def made_up() -> str:
        return " ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(30))

    copies = (originals[n % len(originals)] for n in range(size))
    return Library(replace(s, name=f"{s.name}-{n}", description=made_up()) for n, s in enumerate(copies))


def select_ms(library: Library, intent: str) -> float:
    start = time.thread_time()
    library.select("script", intent, OPTIONS)
    return (time.thread_time() - start) * 1000


def main() -> None:
    sets = {"own": labelled_requests(), "corpus": [(c["intent"], c["skills"]) for c in corpus("scripts")]}
    print(f"{'script requests':<24}{'count':>8}{'first':>8}{'top 3':>8}{'median tokens':>16}")
    for name, cases in sets.items():
        if cases:
            first, three = ranking_rates(builtin_library(), cases)
            tokens = median(prompt_tokens("script", intent) for intent, _ in cases)
            print(f"{name:<24}{len(cases):>8}{first:>8.0%}{three:>8.0%}{tokens:>16.0f}")
    if documents := [prompt_tokens("czml", case["intent"]) for case in corpus("documents")]:
        print(f"{'corpus, CZML':<24}{len(documents):>8}{median(documents):>32.0f}")

    intents = [intent for intent, _ in sets["own"]]
    print(f"\n{'matching, ms':<24}{'median':>8}{'p99':>8}{'essay':>8}{'first use':>16}")
    for name, library in {
        "built in": Library(builtin_library().skills),
        "1,000": large_library(1000),
    }.items():
        building = select_ms(library, "warm")
        times = [select_ms(library, intent) for intent in intents]
        essay = select_ms(library, " ".join(intents))
        p99 = quantiles(times, n=100)[-1]
        print(f"{name:<24}{median(times):>8.2f}{p99:>8.2f}{essay:>8.1f}{building:>16.0f}")


if __name__ == "__main__":
    main()
