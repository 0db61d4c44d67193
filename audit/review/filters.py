"""The filters that the pages, the API and the export command share."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from audit import people
from audit.facts import FACTS
from audit.listings import search, tallies
from audit.models import EventQuerySet, ListingQuerySet, Outcome, Review
from codegen import targets

REVIEW_STATES = {
    "queued": Q(priority__gte=0),
    "unreviewed": Q(review=""),
    "reviewed": ~Q(review=""),
    **{verdict: Q(review=verdict) for verdict in Review.values},
}
SIGNALS = {
    "policy": ("Policy violation", Q(broke_policy=True)),
    "thumbs-down": ("Thumbs down", Q(rating="down")),
    "thumbs-up": ("Thumbs up", Q(rating="up")),
    "globe": ("Failed on the globe", Q(globe_ok=False)),
    "corrected": ("Several attempts", Q(attempts__gt=1)),
    "unmatched": ("Matched no skill", Q(matched=False)),
    "no-model": ("Used no model", Q(uses_model=False)),
}
ANY = ("", "Any")


def _choice(choices: Mapping[str, str], **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[ANY, *choices.items()], **options)


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
        error_messages={"invalid": "Give a date as YYYY-MM-DD."},
    )


class Filter(forms.Form):
    """Every field is optional."""

    #: Fields that take any name and offer those seen so far, with the measure that lists them.
    offered: dict[str, str] = {}

    def __init__(self, data: Mapping[str, Any]) -> None:
        super().__init__(data, label_suffix="")
        for field in self.fields.values():
            field.required = False

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value} if self.is_valid() else {}

    @property
    def problem(self) -> str:
        return " ".join(f"{name}: {error}" for name, errors in self.errors.items() for error in errors)

    @property
    def query(self) -> str:
        return f"?{urlencode(self.chosen)}" if self.chosen else ""

    def hide(self, name: str) -> None:
        del self.fields[name]

    def offer_names(self) -> None:
        offered = {name: measure for name, measure in self.offered.items() if name in self.fields}
        seen = tallies.keys(*offered.values())
        for name, measure in offered.items():
            names = dict.fromkeys(filter(None, [*seen[measure], self.chosen.get(name)]))
            self.fields[name].widget = forms.Select(choices=[ANY, *((each, each) for each in names)])

    def _conditions(self) -> list[Q]:
        return [self._condition(name, value) for name, value in self.chosen.items()]

    def _condition(self, name: str, value: Any) -> Q:
        lookups = {"since": "day__gte", "until": "day__lte"}
        return Q((lookups.get(name, name), value))


class GenerationFilter(Filter):
    q = forms.CharField(
        label="Search",
        max_length=500,
        widget=forms.SearchInput(
            {"placeholder": "Requests, code, errors and comments", "aria-keyshortcuts": "/"}
        ),
    )
    user = forms.CharField()
    kind = _choice(dict(targets.choices()))
    outcome = _choice(dict(Outcome.choices))
    signal = _choice({name: label for name, (label, _) in SIGNALS.items()})
    review = _choice({state: state.capitalize() for state in REVIEW_STATES})
    rule = forms.CharField()
    skill = forms.CharField()
    model = forms.CharField()
    since = _day("From")
    until = _day("To")

    offered = {name: name for name in ("user", "rule", "skill", "model")}

    def apply(self, generations: ListingQuerySet) -> ListingQuerySet:
        return generations.filter(*self._conditions()) if self.is_valid() else generations.none()

    def _condition(self, name: str, value: Any) -> Q:
        match name:
            case "q":
                return search.matching(value)
            case "user":
                return people.matching(value, "user")
            case "signal":
                return SIGNALS[value][1]
            case "review":
                return REVIEW_STATES[value]
            case "rule":
                return Q(rules__contains=f"\n{value}\n")
            case "skill":
                return Q(skills__contains=f"\n{value}\t")
        return super()._condition(name, value)


class EventFilter(Filter):
    """The steps of generations are left out, unless a type, generation or conversation asks for them."""

    type = forms.CharField(help_text='A type, or a family of them such as "account".')
    actor = forms.CharField()
    since = _day("From")
    until = _day("To")
    generation = forms.UUIDField(widget=forms.HiddenInput)
    conversation = forms.UUIDField(widget=forms.HiddenInput)
    before = forms.IntegerField(
        min_value=1, widget=forms.HiddenInput, help_text="Only records with a lower number."
    )

    offered = {"type": "event", "actor": "actor"}

    def apply(self, events: EventQuerySet) -> EventQuerySet:
        if not self.is_valid():
            return events.none()
        if not self.chosen.keys() & {"type", "generation", "conversation"}:
            events = events.filter(type__in=_types_besides_steps())
        return events.filter(*self._conditions()).order_by("-seq")

    def _condition(self, name: str, value: Any) -> Q:
        if name == "type":
            family = [type for type in {*FACTS, *_types_besides_steps()} if type.startswith(f"{value}.")]
            return Q(type__in=[value, *family])
        if name == "actor":
            return people.matching(value, "actor")
        columns = {"generation": "generation_id", "conversation": "conversation_id", "before": "seq__lt"}
        return super()._condition(columns.get(name, name), value)


def with_filters(request: HttpRequest, path: str) -> str:
    """The queue's filters travel with the reviewer from one page to the next."""
    return path + GenerationFilter(request.GET).query


def _types_besides_steps() -> list[str]:
    return tallies.keys("event")["event"]
