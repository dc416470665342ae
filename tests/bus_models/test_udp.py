"""The UDP filter of `examples/networks`, between the models of AXI4-Stream and AXI4-Lite."""

from typing import Any

import cocotb
from cocotb.utils import get_sim_time
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from system import System

FRAMES, WORDS_OF_FRAME = 100, 8


def frame(port: int, mark: int) -> bytes:
    """64 bytes of UDP over IPv4."""
    data = bytearray([mark] * 64)
    data[12:15] = b"\x08\x00\x45"
    data[20:24] = b"\x40\x00\x40\x11"
    data[36:38] = port.to_bytes(2, "big")
    return bytes(data)


async def counter(system: System, name: str) -> int:
    hardware = next(it["hardware"] for it in system.report["arguments"] if it["name"] == name)
    return await system.get(hardware["output"]["offset"])


@cocotb.test(timeout_time=100, timeout_unit="us")
async def frames_pass_at_line_rate_and_the_port_changes_meanwhile(dut: Any) -> None:
    system = System(dut)
    source, sink = (
        model(AxiStreamBus.from_prefix(dut, name), dut.ap_clk, dut.ap_rst_n, reset_active_level=False)
        for model, name in [(AxiStreamSource, "frames"), (AxiStreamSink, "wanted")]
    )
    await system.connect()
    await system.start(port=53)

    began = get_sim_time("ns")
    for mark in range(FRAMES):
        await source.send(frame(53, mark))
    for mark in range(FRAMES):
        assert bytes((await sink.recv()).tdata) == frame(53, mark)
    cycles = get_sim_time("ns") - began
    print(f"{FRAMES * WORDS_OF_FRAME} words took {cycles} cycles")
    assert FRAMES * WORDS_OF_FRAME >= 0.95 * cycles

    await system.set(system.offset("port"), 123)
    await source.send(frame(53, 1))
    await source.send(frame(123, 2))
    assert bytes((await sink.recv()).tdata) == frame(123, 2)
    assert (await counter(system, "passed"), await counter(system, "dropped")) == (FRAMES + 1, 1)
