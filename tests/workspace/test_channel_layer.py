import asyncio

import pytest
from channels.exceptions import ChannelFull

from workspace.sockets.channel_layer import LocalLayer


async def member_of(layer, group):
    await layer.group_add(group, channel := await layer.new_channel())
    return channel


async def unread(layer, channel):
    found = []
    with pytest.raises(TimeoutError):
        while True:
            found.append((await asyncio.wait_for(layer.receive(channel), 0.01))["n"])
    return found


async def test_a_group_reaches_its_members_in_order_until_they_leave():
    layer = LocalLayer()
    stays, leaves, other = [await member_of(layer, group) for group in ("a", "a", "b")]
    waiting = asyncio.create_task(layer.receive(stays))
    await asyncio.sleep(0)
    for n in (1, 2):
        await layer.group_send("a", {"n": n})
    await layer.group_discard("a", leaves)
    await layer.group_send("a", {"n": 3})
    assert await waiting == {"n": 1}
    assert [await unread(layer, each) for each in (stays, leaves, other)] == [[2, 3], [1, 2], []]


async def test_a_full_channel_refuses_a_message_and_does_not_hold_up_its_group():
    layer = LocalLayer(capacity=1)
    full, free = await member_of(layer, "a"), await member_of(layer, "a")
    await layer.send(full, {"n": 1})
    with pytest.raises(ChannelFull):
        await layer.send(full, {"n": 2})
    await layer.group_send("a", {"n": 3})
    assert [await unread(layer, each) for each in (full, free)] == [[1], [3]]


async def test_a_channel_that_nobody_reads_is_forgotten():
    layer = LocalLayer(expiry=0.05)
    abandoned, read = await member_of(layer, "a"), await member_of(layer, "a")
    await layer.group_send("a", {"n": 1})
    assert await unread(layer, read) == [1]
    await asyncio.sleep(0.06)
    await layer.send(read, {"n": 2})
    await layer.group_send("a", {"n": 3})
    assert [await unread(layer, each) for each in (abandoned, read)] == [[], [2, 3]]
