"""Calls of `weigh`, on either family of buses."""

import random
import struct
from typing import Any

import cocotb
from cocotb.triggers import RisingEdge

from memory import SIZE
from system import BUS_ERROR, CONTROL, DONE, IDLE, INTERRUPT_MASK, INTERRUPT_STATUS, INTERRUPT_SWITCH, System

test = cocotb.test(timeout_time=100, timeout_unit="us")
COUNTS = 0x2000 - 24


async def check_call(system: System, keys: int, n: int) -> None:
    """Compares the result, the buffer and the whole memory with what the source says."""
    weights = [random.randrange(-(1 << 15), 1 << 15) for _ in range(8)]
    # One element at a time, so that the byte strobes matter.
    for index in random.sample(range(8), 8):
        await system.control.write(system.offset("weights") + 2 * index, struct.pack("<h", weights[index]))
    expected, total = system.memory.contents.copy(), 0
    for key in expected[keys : keys + n]:
        (count,) = struct.unpack_from("<I", expected, COUNTS + 4 * (key % 16))
        struct.pack_into("<I", expected, COUNTS + 4 * (key % 16), (count + 1) % (1 << 32))
        total += count * weights[key % 8]
    weights[3] = n

    await system.start(keys=keys, counts=COUNTS, n=n)
    assert await system.finish() == 0
    assert await system.get(system.shell["control"]["result"]["offset"], 8) == total % (1 << 64)
    assert await system.control.read(system.offset("weights"), 16) == struct.pack("<8h", *weights)
    assert system.memory.contents == expected


@test
async def calls_agree_with_the_source(dut: Any) -> None:
    system = await System(dut).connect()
    for keys, n in [(0, 0), (7, 1), (0x1000 - 21, 70)]:
        await check_call(system, keys, n)


@test
async def the_interrupt_stays_until_it_is_acknowledged(dut: Any) -> None:
    system = await System(dut).connect()
    await system.set(INTERRUPT_SWITCH, 1)
    await system.set(INTERRUPT_MASK, 1)
    await system.start(keys=0, counts=COUNTS, n=9)
    assert not dut.interrupt.value
    await RisingEdge(dut.interrupt)
    assert await system.get(CONTROL) & DONE
    assert await system.get(CONTROL) & (DONE | IDLE) == IDLE
    assert dut.interrupt.value
    await system.set(INTERRUPT_STATUS, 1)
    await system.wait(2)
    assert not dut.interrupt.value


@test
async def an_error_response_fails_one_call(dut: Any) -> None:
    system = await System(dut).connect()
    await system.start(keys=SIZE - 10, counts=COUNTS, n=40)
    assert await system.finish() == BUS_ERROR
    # Reading ahead may reach past the last byte, which is no error.
    await check_call(system, SIZE - 10, 10)


@test
async def a_reset_in_mid_call_leaves_it_ready(dut: Any) -> None:
    system = await System(dut).connect()
    for cycles in (1, 6, 23, 61):
        await system.start(keys=5, counts=COUNTS, n=1000)
        await system.wait(cycles)
        await system.reset()
        assert await system.get(CONTROL) == IDLE
        await check_call(system, 100, 8)
