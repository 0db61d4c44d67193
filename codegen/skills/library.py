"""A set of skills, indexed on first use."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

from codegen.options import Options
from codegen.skills import files
from codegen.skills.checks import problems_in
from codegen.skills.matching import Match, Matcher, Ranker, bm25
from codegen.skills.skill import Example, Skill
from codegen.targets import TARGETS

if TYPE_CHECKING:
    from codegen.skills.bm25 import Index

BUILTIN_DIR = Path(__file__).parent / "builtin"
#: An add-on joins a prompt when it scores at least this share of the best skill's score.
ADDON_SHARE = 0.6
#: How many of the closest examples are verified in search of ones that work.
EXAMPLES_TRIED = 40


@dataclass(frozen=True)
class Selection:
    #: Every ordinary skill that shares a term with the request, best first.
    ranking: list[Match]
    #: The head of the ranking, which goes into the prompt.
    matches: list[Match]
    core: list[Skill]
    addons: list[Match]


class Library:
    def __init__(self, skills: Iterable[Skill], matcher: Matcher = bm25) -> None:
        self.skills = sorted(skills, key=lambda skill: skill.name)
        self._matcher = matcher
        self._rankers: dict[str, Ranker] = {}

    def select(self, kind: str, intent: str, options: Options) -> Selection:
        limit = TARGETS[kind].max_skills(options)
        scored = self._ranker(kind)(intent)
        ranking = [match for match in scored if not match.skill.addon]
        passing = [match for match in scored if match.score > options.min_skill_score]
        addons = [m for m in passing if m.skill.addon and m.score >= ADDON_SHARE * passing[0].score]
        return Selection(
            ranking=ranking,
            matches=[match for match in passing if not match.skill.addon][:limit],
            core=[skill for skill in self.skills if skill.core and skill.kind == kind],
            addons=addons[:limit],
        )

    def examples(self, words: str, limit: int = 5) -> list[Example]:
        """The closest examples that pass verification and need no network; with no words, a sample."""
        if words.strip():
            closest = [self._examples[hit.position] for hit in self._example_index.search(words)]
        else:
            closest = [next(group) for _, group in groupby(self._examples, lambda example: example.skill)]
        return list(islice(filter(_works, closest[:EXAMPLES_TRIED]), limit))

    def _ranker(self, kind: str) -> Ranker:
        if kind not in self._rankers:
            skills = [skill for skill in self.skills if skill.kind == kind and not skill.core]
            self._rankers[kind] = self._matcher(skills)
        return self._rankers[kind]

    @cached_property
    def _examples(self) -> list[Example]:
        return [example for skill in self.skills for example in skill.examples if not example.needs_network]

    @cached_property
    def _example_index(self) -> "Index":
        from codegen.skills.bm25 import Index  # Loads numpy.

        topics = {skill.name: "\n".join([skill.description, *skill.requests]) for skill in self.skills}
        documents = [(example.title, example.source, topics[example.skill]) for example in self._examples]
        return Index(documents, weights=(1.0, 0.3, 0.5))


def _works(example: Example) -> bool:
    # With the default options any outside URL is a violation, and any use of ion a warning.
    return not problems_in(example, Options())


def builtin_files() -> list[Path]:
    return sorted(BUILTIN_DIR.glob(f"*/{files.FILE_NAME}"))


@cache
def builtin_library() -> Library:
    return Library(files.parse(path.read_bytes()) for path in builtin_files())
