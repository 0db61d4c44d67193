"""A script's rows as records, with the colour and size that it asked for."""

from typing import Any

from codegen.geo.rows.scales import Scale, css
from codegen.geo.rows.selection import CHOOSING, ChosenRows
from codegen.geo.spec import Keys
from codegen.geo.value import Call

DATA = Keys("geo.data", *CHOOSING, "color colour", "size", "track")
SIZES = (6, 24)


class StyledRows(ChosenRows):
    def __init__(self, call: Call) -> None:
        self.spec = spec = DATA.read(call.options)
        super().__init__(call.context.file(call.given), spec)
        self._color = Scale(spec["color"], self) if "color" in spec else None
        self._size = Scale(spec["size"], self, SIZES) if "size" in spec else None
        self.legends = [scale.legend for scale in (self._color, self._size) if scale]

    def record(self, row: int) -> dict[str, Any]:
        record = self.dataset.record(row)
        if self._color:
            record["color"] = css(self._color(row))
        if self._size:
            record["size"] = self._size(row)[0]
        return record
