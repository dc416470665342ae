"""Calls of `copy` over one AXI4 master."""

from typing import Any

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.triggers import RisingEdge

from memory import SIZE
from system import BUS_ERROR, INTERRUPT_MASK, INTERRUPT_SWITCH, System

test = cocotb.test(timeout_time=100, timeout_unit="us")


async def start_copy(system: System, source: int, target: int, words: int) -> bytearray:
    """Returns what the memory must hold afterwards."""
    expected = system.memory.contents.copy()
    expected[target : target + 4 * words] = expected[source : source + 4 * words]
    await system.start(source=source, target=target, words=words)
    return expected


@test
async def copies_across_page_boundaries(dut: Any) -> None:
    system = await System(dut).connect()
    for source, target, words in [(0x1000 - 4, 0x5000 - 100, 200), (0x1000 - 200, 0x6000 - 4, 67), (8, 0x4000, 1)]:
        expected = await start_copy(system, source, target, words)
        assert await system.finish() == 0
        assert system.memory.contents == expected


@test
async def a_failed_write_fails_the_call(dut: Any) -> None:
    system = await System(dut).connect()
    await system.start(source=0, target=SIZE - 40, words=11)
    assert await system.finish() == BUS_ERROR


@test
async def nine_cycles_in_ten_carry_a_beat_at_latency_30(dut: Any) -> None:
    words = SIZE // 8
    system = await System(dut).connect(stalls=False, latency=30)
    await system.set(INTERRUPT_SWITCH, 1)
    await system.set(INTERRUPT_MASK, 1)
    expected = await start_copy(system, 0, SIZE // 2, words)
    start = get_sim_time("ns")
    await RisingEdge(dut.interrupt)
    cycles = get_sim_time("ns") - start
    cocotb.log.info("%d words in %d cycles", words, cycles)
    assert system.memory.contents == expected
    assert words + 2 * 30 <= cycles <= words / 0.9
