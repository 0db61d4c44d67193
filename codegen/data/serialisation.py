"""A dataset as bytes: an Arrow IPC stream, compressed as one zstd frame.

The stream holds the dataset's own columns, then the geometry as ISO WKB, then the marks of each column that
has any. The schema's metadata holds the rest as JSON. Stored bytes are never rewritten, so `from_bytes` must
go on reading every version that `to_bytes` has ever written.
"""

import orjson
import pyarrow as pa
import shapely

from codegen.data.dataset import Dataset
from codegen.data.errors import DataError

VERSION = 1
METADATA_KEY = b"globewright.dataset"
COMPRESSION_LEVEL = 9
DETAILS = ("format", "id_column", "time_column", "skipped", "packets")
GEOMETRY = pa.field("geometry", pa.binary(), metadata={"ARROW:extension:name": "geoarrow.wkb"})


def to_bytes(dataset: Dataset) -> bytes:
    """The name is left out, so that one file under two names is stored once."""
    details = {key: getattr(dataset, key) for key in DETAILS}
    metadata = {METADATA_KEY: orjson.dumps({"version": VERSION, "marked": list(dataset.marks), **details})}
    fields = [
        *dataset.table.schema,
        GEOMETRY,
        *(pa.field(f"marks of {c}", pa.uint8()) for c in dataset.marks),
    ]
    arrays = [
        *dataset.table.columns,
        pa.array(shapely.to_wkb(dataset.geometries, byte_order=1, flavor="iso"), pa.binary()),
        *(pa.array(list(marks), pa.uint8()) for marks in dataset.marks.values()),
    ]
    table, sink = pa.table(arrays, schema=pa.schema(fields, metadata)), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return pa.Codec("zstd", COMPRESSION_LEVEL).compress(sink.getvalue(), asbytes=True)


def from_bytes(name: str, content: bytes) -> Dataset:
    """Raises DataError if the bytes are damaged, or come from a later version of the format."""
    try:
        table = pa.ipc.open_stream(pa.CompressedInputStream(pa.BufferReader(content), "zstd")).read_all()
        details = orjson.loads((table.schema.metadata or {})[METADATA_KEY])
    except (pa.ArrowException, OSError, KeyError) as error:
        raise DataError(f"The stored table of {name} is damaged: {error}") from None
    if details["version"] > VERSION:
        raise DataError(f"{name} was stored by a later version of Globewright. Upgrade to read it.")
    # Columns are found by position, because the file's own may have any name, even "geometry".
    own = table.num_columns - 1 - len(details["marked"])
    geometry, *marks = (column.to_numpy() for column in table.columns[own:])
    return Dataset(
        name=name,
        table=table.select(range(own)).replace_schema_metadata(),
        geometries=shapely.from_wkb(geometry),
        marks={column: each.tobytes() for column, each in zip(details["marked"], marks, strict=True)},
        **{key: details[key] for key in DETAILS},
    )
