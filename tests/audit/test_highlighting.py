import html
import re

from hypothesis import given
from hypothesis import strategies as st

from audit.review import highlighting

LINES = st.lists(st.text("ab<&\"'`/*${} \t\ufeff\u2028\x0c", min_size=1, max_size=8), min_size=1, max_size=12)


def rows(block):
    """The classes and the text of each line."""
    found = re.findall(r'<span class="line ?([\w ]*)"[^>]*>(.*?)\n</span>', block)
    return [(state, html.unescape(re.sub("<[^>]+>", "", text))) for state, text in found]


@given(LINES, st.sampled_from(["script", "czml"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_highlighting_keeps_every_line_as_it_was(lines, kind, line_break):
    source = line_break.join(["", *lines])
    assert [text for _, text in rows(highlighting.annotate(source, kind, {}))] == ["", *lines]


def test_tokens_are_coloured_and_lines_marked_with_their_notes():
    block = highlighting.annotate("const a = `x\n<y>`;", "script", {2: ["Not <this>."]})
    assert '<span class="kd">const</span>' in block
    assert rows(block)[:2] == [("", "const a = `x"), ("marked", "<y>`;")]
    assert "Not &lt;this&gt;." in block


@given(LINES, LINES)
def test_a_diff_leads_from_one_text_to_the_other(before, after):
    changes = rows(highlighting.diff("\n".join(before), "\n".join(after)))
    removed, added = ([text[2:] for state, text in changes if state == each] for each in ("removed", "added"))
    assert sorted(before + added) == sorted(after + removed)


def test_a_diff_folds_what_did_not_change():
    same = "".join(f"{number}\n" for number in range(10))
    assert rows(highlighting.diff(f"{same}old\nend", f"{same}new\nend")) == [
        ("gap", "7 unchanged lines"),
        *(("same", f"  {number}") for number in (7, 8, 9)),
        ("removed", "- old"),
        ("added", "+ new"),
        ("same", "  end"),
    ]


def test_a_diff_finds_a_change_beyond_what_could_be_shown():
    same = "".join(f"{number}\n" for number in range(12_000))
    assert rows(highlighting.diff(f"{same}old", f"{same}new"))[-2:] == [
        ("removed", "- old"),
        ("added", "+ new"),
    ]


def test_what_is_too_long_is_cut_and_says_so():
    source = "a\n" * 1_000_000
    for block in (highlighting.annotate(source, "script", {}), highlighting.diff("", source)):
        assert "too long to show" in block and len(block) < 500_000
