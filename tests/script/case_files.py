"""Model-written, model-labelled scripts in cases/, one file for each rule.

A case starts with `## verified`, or with `## ` and the text that the rule's message must contain.
"""

import re
from pathlib import Path

from codegen.options import Options

FOLDER = Path(__file__).parent / "cases"
OPTIONS = Options(allowed_origins=("https://assets.example.com",), ion_available=True)


def cases():
    """Each as its file's name, its heading and its code."""
    for path in sorted(FOLDER.glob("*.txt")):
        parts = re.split(r"^## (.*)\n", path.read_text(encoding="utf-8"), flags=re.M)[1:]
        yield from ((path.stem, *case) for case in zip(parts[::2], parts[1::2], strict=True))


WORKING = [code for _, heading, code in cases() if heading == "verified"]
MISTAKES = [case for case in cases() if case[1] != "verified"]
