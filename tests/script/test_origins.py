import pytest

from codegen.options import Options
from codegen.origins import url_problem

OPTIONS = Options(allowed_origins=("https://assets.example.com/", "https://*.tiles.test", "http://lan:8080"))


@pytest.mark.parametrize(
    "url",
    [
        "https://assets.example.com/a.glb",
        " HTTPS://Assets.Example.com:443/a.glb?v=1",
        "https://a.tiles.test/{z}/{x}/{y}.png",
        "http://lan:8080",
        "data:image/png;base64,iVBORw0KGgo=",
        "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E",
        "Assets/Textures/maki/airport.png",
        "./Assets/Textures/NaturalEarthII/",
        "Assets/Textures/NaturalEarthII/{z}/{x}/{reverseY}.jpg",
    ],
)
def test_loadable(url):
    assert url_problem(url, OPTIONS) is None


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://elsewhere.test/a.glb", "not an allowed origin"),
        ("http://assets.example.com:80/a.glb", "placeholder"),
        ("http://lan:8081/a.glb", "not an allowed origin"),
        ("https://tiles.test/a", "not an allowed origin"),
        ("https://eviltiles.test/a", "not an allowed origin"),
        ("https://elsewhere.test\\.tiles.test/a", "https://elsewhere.test, which"),
        ("https://a.tiles.test@elsewhere.test/", "not an http"),
        ("//elsewhere.test/a", "not an http"),
        ("\\\\elsewhere.test/a", "not an http"),
        ("java\nscript:alert(1)", "not an http"),
        ("https://your-server/tileset.json", "placeholder"),
        ("data:image/png;base64,iVBOR...", "not a whole data"),
        ("data:image/svg+xml,<svg xmlns='a' fill='#f00'></svg>", 'a bare "#"'),
        ("data:image/svg+xml;utf8,<svg></svg>", "without a namespace"),
        ("data:", "not a whole data"),
        ("path/to/model.glb", "not a bundled asset"),
        ("Assets/../../api/", "not a bundled asset"),
        ("", "not a bundled asset"),
    ],
)
def test_not_loadable(url, cause):
    assert cause in url_problem(url, OPTIONS)[0]


def test_hints_name_the_nearest_asset_and_who_allows_origins():
    assert "maki/airport.png" in url_problem("Assets/Textures/maki/airprot.png", OPTIONS)[1]
    assert "An admin can allow" in url_problem("https://elsewhere.test/a", OPTIONS)[1]
