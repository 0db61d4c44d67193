import gzip
import json
import random

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage import columns
from storage.models import Content, drop_unused, stored_bytes
from storage.packing import pack_as_columns

TEXT = st.text('a%b,: <("\\\né𝄞', max_size=6)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-300, 300)
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(st.sampled_from(["id", "%b", "a", ""]), VALUES | st.just("document"))


def stations(count, style, title="Stations", id="rows"):
    places = random.Random(1)
    packets = [{"id": "document", "name": title, "version": "1.0"}]
    for number in range(count):
        row = {"name": f"{places.randbytes(5).hex()}", "mw": round(places.uniform(0, 900), 1)}
        position = {"cartographicDegrees": [round(places.uniform(-80, 80), 5) for _ in "xy"] + [0]}
        packets.append({"id": f"{id}-{number}", "position": position, "properties": row, **style(row)})
    return orjson.dumps(packets).decode()


def plain(row):
    return {"name": row["name"], "point": {"pixelSize": 8}}


def scaled(row):
    color = {"rgba": [int(row["mw"] / 4), 20, 255 - int(row["mw"] / 4), 255]}
    return {"point": {"color": color}, "description": f"<b>{row['name']}</b>: {row['mw']} MW"}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(OBJECTS, min_size=1, max_size=6), st.lists(st.integers(0, 5), min_size=2, max_size=12))
def test_any_list_of_objects_comes_back_to_the_byte(objects, picks):
    data = orjson.dumps([objects[pick % len(objects)] for pick in picks])
    for least, batch, keys in ((1, 1, 100), (40, 60, 100), (1, 10_000, 100), (5, 20, 3)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(columns, "PART_BYTES", least)
            patch.setattr(columns, "BATCH_BYTES", batch)
            patch.setattr(columns, "MAX_KEYS", keys)
            assert pack_as_columns(data).unpack() == data


@pytest.mark.parametrize(
    "text", ['[{"a": 1}, {"a": 2}]', '[{"a":1,"a":2},{"a":1.50}]', '[{"a":1},', '[{"a":1},]', "[{}]"]
)
def test_text_that_would_be_written_another_way_is_kept_whole(text, monkeypatch):
    monkeypatch.setattr(columns, "PART_BYTES", 1)
    assert gzip.decompress(pack_as_columns(text.encode()).gzipped) == text.encode()


def test_items_that_hold_lists_like_their_own_are_split_too(monkeypatch):
    monkeypatch.setattr(columns, "BATCH_BYTES", 1)
    data = orjson.dumps([{"id": n, "parts": [{"id": n}, {"id": str(n * n)}]} for n in range(2000)])
    packed = pack_as_columns(data)
    assert (packed.unpack(), bool(packed.parts)) == (data, True)


def test_a_stored_recipe_keeps_its_meaning():
    recipe = """[{"text": "{\\"id\\":\\"document\\"}"}, {
      "forms": [["{\\"n\\":%b,\\"5%%\\":%b}", [0, 1]], ["{\\"c\\":%b}", [2]]], "picks": "shapes",
      "columns": [
        {"forms": [["\\"\\u00c3\\u00a9%b\\"", [0]]], "columns": [{"part": "numbers"}]},
        {"repeat": "1e21", "count": 2},
        {"choices": {"text": "true\\nnull"}, "picks": "second"}]}]"""
    parts = {"shapes": bytes([0, 1, 0, 0, 0, 0]), "numbers": b"1\n22", "second": bytes([1, 0])}
    joined = '[{"id":"document"},{"n":"é1","5%":1e21},{"c":null},{"n":"é22","5%":1e21}]'
    assert columns.join(json.loads(recipe), parts.get).decode() == joined


@pytest.mark.django_db
def test_a_restyled_list_stores_only_what_changed_and_its_parts_go_with_their_last_user():
    texts = stations(5000, plain), stations(5000, scaled, "By output", "s")
    used = []
    for text in texts:
        Content.of_rows(text).store()
        used.append(stored_bytes(Content.objects.filter(has_parts=True).values("hash")))
    assert used[1] - used[0] < used[0] / 8
    first, second = (Content.of(text).hash for text in texts)
    drop_unused([first])
    assert not Content.objects.filter(hash=first).exists()
    assert Content.objects.get(hash=second).text == texts[1]
    drop_unused([second])
    assert not Content.objects.exists()
