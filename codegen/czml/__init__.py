"""Gate 1 for CZML documents."""

from codegen.czml.rules import RULES
from codegen.czml.verify import verify_czml, warm

__all__ = ["RULES", "verify_czml", "warm"]
