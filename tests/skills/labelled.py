"""Model-written, model-labelled script requests, each with the skills that fit it."""

from pathlib import Path

from codegen.options import Options


def labelled_requests():
    rows = [line.split("|") for line in Path(__file__).with_name("requests.txt").read_text().splitlines()]
    return [(intent, [f"cesiumjs-{name}" for name in names.split()]) for intent, names in rows]


def ranking_rates(library, cases):
    """The shares of requests with a fitting skill first, and among the first three."""
    fits = [
        [match.skill.name in fitting for match in library.select("script", intent, Options()).ranking]
        for intent, fitting in cases
    ]
    return tuple(sum(any(row[:depth]) for row in fits) / len(fits) for depth in (1, 3))
