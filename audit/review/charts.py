"""Lays out the dashboard's charts. Positions are percentages, so the SVG stretches and its text does not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from audit.listings.tallies import BANDS_PER_DOUBLING, band_top
from audit.review.dashboard import Figures, Rate
from audit.templatetags.review import duration

MAX_LABELS = 7
GRID_LINES = 4
#: Series, with the tone that colours each and the outcomes that it counts.
VOLUME = [
    ("Verified", "success", ("verified",)),
    ("Failed", "danger", ("failed",)),
    ("Error", "warning", ("error",)),
    ("Not completed", "neutral", ("proposed", "running", "stopped", "rejected", "expired")),
]


@dataclass(frozen=True)
class Series:
    name: str
    tone: str
    values: Sequence[float | None]


@dataclass(frozen=True)
class Mark:
    tone: str
    title: str
    x: float
    y: float
    height: float = 0


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    labels: list[str]
    series: list[Series]
    #: Percentages are drawn as lines, and counts as stacked columns.
    percent: bool = False

    @property
    def empty(self) -> bool:
        values = [value for series in self.series for value in series.values]
        return all(value is None for value in values) if self.percent else not any(values)

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        return [
            (label, [self._text(s.values[i]) for s in self.series]) for i, label in enumerate(self.labels)
        ]

    @property
    def column_width(self) -> float:
        return min(72 / len(self.labels), 10)

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        every = -(-len(self.labels) // MAX_LABELS)
        return [(self._x(i), self.labels[i]) for i in range((every - 1) // 2, len(self.labels), every)]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        top = self._top()
        return [(100 - 100 * i / GRID_LINES, self._text(top * i / GRID_LINES)) for i in range(GRID_LINES + 1)]

    @property
    def columns(self) -> list[Mark]:
        marks, top = [], self._top()
        for i in range(len(self.labels)):
            y = 100.0
            for series in self.series:
                if value := series.values[i]:
                    height = 100 * value / top
                    y -= height
                    x = self._x(i) - self.column_width / 2
                    marks.append(Mark(series.tone, self._title(series, i), x, y, height))
        return marks

    @property
    def points(self) -> list[Mark]:
        return [
            Mark(series.tone, self._title(series, i), self._x(i), 100 - value)
            for series in self.series
            for i, value in enumerate(series.values)
            if value is not None
        ]

    @property
    def segments(self) -> list[tuple[Mark, Mark]]:
        return [(a, b) for a, b in pairwise(self.points) if a.tone == b.tone]

    def _x(self, index: int) -> float:
        return 100 * (index + 0.5) / len(self.labels)

    def _top(self) -> int:
        """The lowest top that puts the grid lines at round numbers."""
        if self.percent:
            return 100
        tallest = max(sum(s.values[i] or 0 for s in self.series) for i in range(len(self.labels)))
        tops = (GRID_LINES * step * 10**power for power in count() for step in (1, 2, 3, 5))
        return next(top for top in tops if top >= tallest)

    def _text(self, value: float | None) -> str:
        return "–" if value is None else f"{value:,.0f}{'%' * self.percent}"

    def _title(self, series: Series, index: int) -> str:
        return f"{self.labels[index]} · {series.name}: {self._text(series.values[index])}"


def volume(figures: Figures) -> Chart:
    series = [
        Series(name, tone, [sum(p.counts["outcome"][each] for each in outcomes) for p in figures.periods])
        for name, tone, outcomes in VOLUME
    ]
    each = "each day" if figures.period_days == 1 else f"every {figures.period_days} days"
    return Chart("Volume", f"Generations {each}, by outcome", _dates(figures), series)


def success(figures: Figures) -> Chart:
    series = [
        Series(name, tone, [Rate.of(period.counts[measure]).percent for period in figures.periods])
        for name, tone, measure in [
            ("First attempt", "info", "first_pass"),
            ("On the globe", "success", "globe"),
        ]
    ]
    return Chart("Success", "Of generations that used a model", _dates(figures), series, percent=True)


def latency(figures: Figures) -> Chart:
    doublings = Counter[int]()
    for band, generations in figures.latency_bands:
        doublings[-(-band // BANDS_PER_DOUBLING)] += generations
    powers = range(min(doublings, default=0), max(doublings, default=0) + 1)
    series = Series("Generations", "info", [doublings[power] for power in powers])
    labels = [f"≤ {duration(band_top(power * BANDS_PER_DOUBLING))}" for power in powers]
    return Chart("Latency", "From approval to result", labels, [series])


def _dates(figures: Figures) -> list[str]:
    year = " %Y" if (figures.periods[-1].start - figures.since).days > 365 else ""
    return [f"{period.start.day} {period.start.strftime(f'%b{year}')}" for period in figures.periods]
