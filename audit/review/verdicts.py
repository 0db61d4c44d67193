"""Reviewers' verdicts, and the way through the queue."""

from django import forms

from audit.models import Event, Listing, ListingQuerySet, Review
from audit.record import Actor, record

MAX_COMMENT = 4_000


class Unfinished(Exception):
    def __init__(self) -> None:
        super().__init__(
            "This request is waiting for approval or still running, so it has no result to judge."
        )


class ReviewForm(forms.Form):
    verdict = forms.ChoiceField(choices=Review.choices, error_messages={"required": "Choose a verdict."})
    comment = forms.CharField(
        required=False,
        max_length=MAX_COMMENT,
        widget=forms.Textarea({"rows": 2, "aria-label": "Comment", "placeholder": "Comment (optional)"}),
    )


def add(generation: Listing, *, reviewer: Actor, verdict: str, comment: str = "") -> Event:
    """The latest verdict stands; earlier ones stay in the history. Raises Unfinished."""
    if not generation.is_finished:
        raise Unfinished
    return record(
        "review.recorded", actor=reviewer, generation=generation.id, verdict=verdict, comment=comment
    )


def next_after(generation: Listing, generations: ListingQuerySet) -> Listing | None:
    """The next generation in the queue. The first follows the last, so that skipped ones come round."""
    queue = generations.queue().exclude(pk=generation.pk)
    if (rank := generation.priority) is None:
        return queue.first()
    same_rank = queue.filter(priority=rank, seq__lt=generation.seq)
    return same_rank.first() or queue.filter(priority__lt=rank).first() or queue.first()
