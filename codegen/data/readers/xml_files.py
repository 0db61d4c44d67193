"""XML files, parsed within the limits and handed to the reader for KML or GPX."""

import io
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from codegen.data.errors import MAX_DEPTH, DataError, quoted
from codegen.data.readers.gpx import read_gpx
from codegen.data.readers.kml import read_kml
from codegen.data.readers.rows import Rows

MAX_ELEMENTS = 2_000_000


def read_xml(text: str, rows: Rows | None = None) -> Rows:
    root = _parse(text.lstrip())
    if root.tag == "gpx":
        return read_gpx(root, rows or Rows("GPX"))
    if root.tag in ("kml", "Document", "Folder", "Placemark"):
        return read_kml(root, rows or Rows("KML"))
    raise DataError(f"The file is XML, but neither KML nor GPX: its root is {quoted(root.tag)}.")


def _parse(text: str) -> Element:
    """Parses XML and drops the tags' namespaces, since each format has had several."""
    depth = 0
    events = ElementTree.iterparse(io.StringIO(text), ("start", "end"))
    try:
        for count, (event, element) in enumerate(events):
            depth += 1 if event == "start" else -1
            if depth > MAX_DEPTH:
                raise DataError(f"The file is nested more than {MAX_DEPTH} levels deep, which is the limit.")
            if count > 2 * MAX_ELEMENTS:
                raise DataError(f"The file has more than {MAX_ELEMENTS:,} XML elements, which is the limit.")
            if event == "end":
                element.tag = element.tag.rpartition("}")[2]
    except ParseError as error:
        raise DataError(f"The file is not well-formed XML: {error}.") from None
    except DefusedXmlException:
        raise DataError("The file declares XML entities, which are not read. Remove its DOCTYPE.") from None
    return element
