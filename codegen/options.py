"""Everything about a generation that an operator or a caller can tune."""

from dataclasses import dataclass, field, fields
from typing import Any

MAX_INTENT_LENGTH = 20_000
#: For a person's own source. Generated output has the lower limits in `Options`.
MAX_SCRIPT_CHARACTERS = 200_000
MAX_DOCUMENT_CHARACTERS = 50_000_000


def _option(default: Any, summary: str, *, minimum: float | None = None) -> Any:
    return field(default=default, metadata={"summary": summary, "minimum": minimum})


@dataclass(frozen=True)
class Options:
    """Each field with a summary is also a setting: `CODEGEN_` and its name in capitals."""

    max_skills: int = _option(1, "Skills in a script prompt.", minimum=0)
    max_attempts: int = _option(3, "Model replies per generation, repairs included.", minimum=1)
    max_code_length: int = _option(4000, "Characters in a generated script.", minimum=1)
    max_code_lines: int = _option(100, "Lines in a generated script.", minimum=1)
    allowed_symbols: tuple[str, ...] = _option(
        (), "If set, the only free names a script may use besides JavaScript's safe built-ins."
    )
    allow_numeric_index: bool = _option(True, "Whether `list[i]` is allowed where `i` is a number.")
    extra_instructions: str = _option("", "Your own text, added to the prompt's output rules.")
    czml_max_packets: int = _option(200, "Packets in a generated document.", minimum=1)
    czml_max_length: int = _option(20000, "Characters in a generated document.", minimum=1)
    czml_max_skills: int = _option(3, "Feature skills in a CZML prompt.", minimum=0)
    allowed_origins: tuple[str, ...] = _option((), "Origins that models, images and tiles may load from.")
    min_skill_score: float = _option(1.0, "The BM25 score that a skill must exceed.", minimum=0)
    skill_token_budget: int = _option(
        1800, "Tokens for one skill; a longer one gives its best sections.", minimum=1
    )
    max_output_tokens: int = _option(8192, "Tokens in one model reply.", minimum=1)
    ion_available: bool = False

    def __post_init__(self) -> None:
        for option in fields(self):
            value, minimum = getattr(self, option.name), option.metadata.get("minimum")
            if minimum is not None and value < minimum:
                raise ValueError(f"{setting_name(option.name)} must be at least {minimum}, not {value}.")
            if isinstance(option.default, tuple):
                items = value.split(",") if isinstance(value, str) else value or ()
                object.__setattr__(self, option.name, tuple(filter(None, map(str.strip, items))))


def setting_name(option: str) -> str:
    return f"CODEGEN_{option.upper()}"


SETTABLE = tuple(option for option in fields(Options) if option.metadata)
