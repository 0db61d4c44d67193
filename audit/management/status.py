"""Exit statuses that every app's commands share."""

REFUSED, WRONG_USAGE = 1, 2
