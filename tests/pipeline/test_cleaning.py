import pytest

from codegen.targets import clean


@pytest.mark.parametrize(
    "reply",
    [
        "a();\nb();",
        "```javascript\na();\nb();\n```",
        "```JS\r\na();\nb();\r\n```\r\n",
        "Here it is:\n\n```\na();\nb();\n```\nEnjoy!",
        "```js\na();\nb();",
        "a();\nb();\n```",
        "```js a();\nb();```",
        "First:\n```js\na();\n```\nThen:\n```js\nb();\n```",
        "<think>\n```js\nc();\n```\n</think>\na();\nb();",
    ],
)
def test_the_source_is_taken_from_the_reply(reply):
    assert clean(reply) == "a();\nb();"


def test_a_template_string_is_left_alone():
    assert clean("const a = `\nx\n`;") == "const a = `\nx\n`;"
