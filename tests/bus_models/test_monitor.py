"""Software beside `monitor`, which never returns."""

import struct
from typing import Any

import cocotb
from cocotb.triggers import RisingEdge

from system import System

DEVICE, LOG, LATEST = 0x1000, 0x2000, 0x3000


async def record(dut: Any, transfers: list[tuple[str, int]]) -> None:
    """Notes the device's transfers, and checks that each is of one byte and starts after the last has ended."""
    is_open = False
    while True:
        await RisingEdge(dut.ap_clk)
        port = {name: getattr(dut, f"m_axi_gmem_{name}").value for name in ("RVALID", "RID", "BVALID", "BID")}
        if (port["RVALID"] and port["RID"] == 0) or (port["BVALID"] and port["BID"] == 0):
            is_open = False
        for channel in ("AR", "AW"):
            names = ("VALID", "READY", "ADDR", "LEN", "SIZE", "CACHE")
            valid, ready, address, *shape = (int(getattr(dut, f"m_axi_gmem_{channel}{it}").value) for it in names)
            if valid and ready and DEVICE <= address < LOG:
                assert shape == [0, 0, 0] and not is_open
                transfers.append((channel, address - DEVICE))
                is_open = True


@cocotb.test(timeout_time=100, timeout_unit="us")
async def software_and_the_running_kernel_see_each_other(dut: Any) -> None:
    system = await System(dut).connect(latency=5)
    memory, counts = system.memory.contents, system.offset("counts")
    transfers: list[tuple[str, int]] = []
    cocotb.start_soon(record(dut, transfers))
    await system.start(device=DEVICE, log=LOG, latest=LATEST)
    served = 0
    for value, orders in [(3, 1), (8, 2)]:
        memory[DEVICE + 1] = value
        await system.set(counts + 4 * (1 + value), 100)
        await system.set(system.offset("orders"), orders)
        await system.wait(600 * orders)
        served += orders
        assert await system.get(system.offset("orders")) == 0
        assert await system.get(counts + 4 * (1 + value)) == 100 + orders
        assert struct.unpack_from("<I", memory, LOG + 4 * (served - 1)) == (2 * value,)
        assert struct.unpack_from("<I", memory, LATEST) == (served,)
        assert await system.get(counts) < await system.get(counts)
    assert transfers == [("AR", 1), ("AR", 1), ("AW", 2), ("AW", 2), ("AW", 3)] * served
