"""Skills are what the model knows: Markdown documents, matched to each request."""

from codegen.skills.library import Library, Selection, builtin_library
from codegen.skills.matching import Match
from codegen.skills.skill import Example, Skill

__all__ = ["Example", "Library", "Match", "Selection", "Skill", "builtin_library"]
