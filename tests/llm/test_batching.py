import asyncio
import json

import pytest

from codegen.llm.batching import Batches


def chat(end="\n\n", finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice]}, separators=(',', ':'))}{end}".encode()


def claude(text, index=0):
    data = {"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": text}}
    return f"event: content_block_delta\ndata: {json.dumps(data, separators=(',', ':'))}\n\n".encode()


async def passed_on(*blocks):
    async def source():
        for block in blocks:
            yield block

    return b"".join([batch async for batch in Batches(source())])


@pytest.mark.parametrize("end", ["\n\n", "\r\n\r\n"])
async def test_neighbouring_pieces_of_one_text_become_one(end):
    sent = [chat(end, reasoning_content="a"), chat(end, reasoning_content="b"), chat(end, content='c"')]
    joined = chat(end, reasoning_content="ab") + chat(end, content='c"de')
    assert await passed_on(*sent, chat(end, content="d") + chat(end, content="e")) == joined
    assert await passed_on(claude("a"), claude("b"), claude("c", 1)) == claude("ab") + claude("c", 1)


@pytest.mark.parametrize(
    "other",
    [
        chat(content="x", finish_reason="stop"),
        chat(content="x", tool_calls=[{"index": 0}]),
        chat(refusal="No."),
        chat(content=[{"type": "text"}]),
        chat(content="\ud83d"),
        b'data: {"choices":[{"delta":{"content":"x"}}],"usage":{"total_tokens":1}}\n\n',
        b"data: [DONE]\n\n",
        b"data: {broken}\n\n",
    ],
)
async def test_every_other_event_keeps_its_bytes_and_its_place(other):
    sent = [chat(content="a"), other, chat(content="b")]
    assert await passed_on(*sent) == b"".join(sent)


async def test_an_event_that_arrives_line_by_line_is_left_as_it_is():
    sent = [claude("a"), *claude("b").splitlines(keepends=True), claude("c")]
    assert await passed_on(*sent) == b"".join(sent)


async def test_held_text_goes_on_while_the_stream_pauses_and_before_its_error():
    resume = asyncio.Event()

    async def source():
        for text in "abc":
            yield chat(content=text)
            await resume.wait()
            resume.clear()
        yield chat(content="d")
        raise ConnectionError

    batches = aiter(Batches(source()))
    for text in "abcd":
        assert await anext(batches) == chat(content=text)
        resume.set()
    with pytest.raises(ConnectionError):
        await anext(batches)
