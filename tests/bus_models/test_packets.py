"""Packets through the free-running `mark`, over AXI4-Stream."""

import random
from typing import Any

import cocotb
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from axi import pauses
from system import Kernel


@cocotb.test(timeout_time=100, timeout_unit="us")
async def packets_keep_their_ends_and_survive_a_reset(dut: Any) -> None:
    kernel = Kernel(dut)
    source, sink = (
        model(AxiStreamBus.from_prefix(dut, name), dut.ap_clk, dut.ap_rst_n, reset_active_level=False)
        for model, name in [(AxiStreamSource, "in"), (AxiStreamSink, "out")]
    )
    source.set_pause_generator(pauses())
    sink.set_pause_generator(pauses())
    for _ in range(3):
        await kernel.reset()
        packets = [random.randbytes(length) for length in random.sample(range(1, 50), 12)]
        for packet in packets:
            await source.send(packet)
        for packet in packets:
            expected = bytes(byte ^ (index // 4) for index, byte in enumerate(packet))
            assert bytes((await sink.recv()).tdata) == expected
        # The next reset comes in the middle of this one.
        await source.send(bytes(4000))
        await kernel.wait(100)
