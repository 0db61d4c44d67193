"""`geo.tracks`: a moving track for each id of a dataset that has ids and times."""

from codegen.geo.errors import BAD_DATA, GeoError
from codegen.geo.results import Feature, Result
from codegen.geo.rows.fixes import fixes_of, journey_of
from codegen.geo.rows.styles import DATA, StyledRows
from codegen.geo.value import Call, Value

TYPESCRIPT = """
interface geo {
  /** One for each id, with the columns of its first row. */
  tracks(file: string, options?: GeoDataOptions): Promise<(GeoTrack & Record<string, any>)[]>;
}
"""


def compute(call: Call) -> Result:
    chosen = StyledRows(call)
    features = [
        Feature(
            fixes.name or chosen.name,
            track=journey_of(fixes, chosen, call.context),
            details=chosen.record(fixes.rows[0]),
        )
        for fixes in fixes_of(chosen, chosen.spec.get("track") or True)
    ]
    if not features:
        raise GeoError(f"No row of {chosen.name} has both a position and a time.", rule=BAD_DATA)
    return Result(features, is_list=True, legends=chosen.legends)


VALUE = Value("tracks", compute, DATA, typescript=TYPESCRIPT, stage=6)
