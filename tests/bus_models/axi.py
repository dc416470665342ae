"""The models of cocotbext-axi, with random back-pressure and latency."""

import random
from collections.abc import Iterator
from typing import Any

import cocotb
from cocotb.queue import Queue
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiResp, AxiSlave

from memory import Memory


def pauses() -> Iterator[bool]:
    """Stretches without a pause, with some, and with little else, so that queues run both empty and full."""
    while True:
        chance = random.choice([0, 0.3, 0.9])
        yield from (random.random() < chance for _ in range(random.randrange(1, 40)))


def stall_every_channel(model: Any) -> None:
    writes, reads = model.write_if, model.read_if
    for channel in (writes.aw_channel, writes.w_channel, writes.b_channel, reads.ar_channel, reads.r_channel):
        channel.set_pause_generator(pauses())


class AxiControl:
    """An AXI4-Lite master."""

    def __init__(self, dut: Any, prefix: str, *, stalls: bool) -> None:
        bus = AxiLiteBus.from_prefix(dut, prefix)
        self.model = AxiLiteMaster(bus, dut.ap_clk, dut.ap_rst_n, reset_active_level=False)
        if stalls:
            stall_every_channel(self.model)

    async def read(self, address: int, length: int) -> bytes:
        response = await self.model.read(address, length)
        assert response.resp == AxiResp.OKAY
        return bytes(response.data)

    async def write(self, address: int, data: bytes) -> None:
        assert (await self.model.write(address, data)).resp == AxiResp.OKAY


class AxiMemory:
    """An AXI4 slave. The model itself checks `WLAST` and that no burst crosses 4 KiB."""

    def __init__(self, dut: Any, prefix: str, memory: Memory, *, stalls: bool, latency: int) -> None:
        self.clock, self.latency = dut.ap_clk, latency
        model = AxiSlave(AxiBus.from_prefix(dut, prefix), self.clock, dut.ap_rst_n, memory, reset_active_level=False)
        if stalls:
            stall_every_channel(model)
        if latency:
            self.delay(model.read_if.r_channel)
            self.delay(model.write_if.b_channel)

    def delay(self, channel: Any) -> None:
        """Makes every response late, without holding up the next."""
        send = channel.send
        due: Queue[Any] = Queue()

        async def after_latency(response: Any) -> Any:
            await ClockCycles(self.clock, self.latency)
            return response

        async def post(response: Any) -> None:
            due.put_nowait(cocotb.start_soon(after_latency(response)))

        async def deliver() -> None:
            while True:
                await send(await (await due.get()))

        channel.send = post
        cocotb.start_soon(deliver())
