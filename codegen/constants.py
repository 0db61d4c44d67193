"""What several parts of the engine share."""

from datetime import UTC, datetime
from pathlib import Path

#: What the asset build makes from the pinned npm packages.
VENDOR = Path(__file__).parent / "vendor"
#: In seconds.
DAY = 86_400
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
