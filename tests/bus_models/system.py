"""A kernel between the bus models, and calls of it by the register map in its report."""

import json
import logging
import os
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

from axi import AxiControl, AxiMemory
from memory import Memory
from wishbone import WishboneControl, WishboneMemory

# The control registers, and the bits of the first.
CONTROL, INTERRUPT_SWITCH, INTERRUPT_MASK, INTERRUPT_STATUS = 0, 4, 8, 12
START, DONE, IDLE, BUS_ERROR = 1, 1 << 1, 1 << 2, 1 << 11
# Errors and traps.
FAILED = 0xFFFF_F800


class Kernel:
    """The module with its clock and reset."""

    def __init__(self, dut: Any) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut = dut
        self.report = json.loads(Path(os.environ["REPORT"]).read_text(encoding="utf-8"))
        self.shell = self.report["shell"]
        self.reset_level = int(not self.shell["reset_low"])
        self.reset_port = dut.ap_rst if self.reset_level else dut.ap_rst_n
        self.reset_port.value = self.reset_level
        Clock(dut.ap_clk, 1, unit="ns").start(start_high=False)

    async def wait(self, cycles: int) -> None:
        await ClockCycles(self.dut.ap_clk, cycles)

    async def reset(self) -> None:
        """Resets for one cycle, which must be enough."""
        self.reset_port.value = self.reset_level
        await self.wait(1)
        self.reset_port.value = 1 - self.reset_level
        await self.wait(1)


class System(Kernel):
    """A kernel with a control bus, whose masters all lead to one memory."""

    async def connect(self, *, stalls: bool = True, latency: int = 0) -> "System":
        # The Wishbone models set their outputs at once, which Icarus does not pass on at time 0.
        await self.wait(1)
        self.memory = Memory()
        control = self.shell["control"]
        is_axi = control["family"] == "axi"
        self.control = (AxiControl if is_axi else WishboneControl)(self.dut, control["prefix"], stalls=stalls)
        for master in self.shell["masters"]:
            if master["family"] == "axi":
                AxiMemory(self.dut, master["prefix"], self.memory, stalls=stalls, latency=latency)
            else:
                WishboneMemory(self.dut, master["prefix"], self.memory)
        await self.reset()
        return self

    def offset(self, name: str) -> int:
        """Where an argument's value, address or elements are."""
        hardware = next(it["hardware"] for it in self.report["arguments"] if it["name"] == name)
        return int((hardware.get("input") or hardware.get("window") or hardware["address"]["register"])["offset"])

    async def get(self, offset: int, size: int = 4) -> int:
        return int.from_bytes(await self.control.read(offset, size), "little")

    async def set(self, offset: int, value: int) -> None:
        await self.control.write(offset, value.to_bytes(4, "little"))

    async def start(self, **arguments: int) -> None:
        for name, value in arguments.items():
            await self.set(self.offset(name), value)
        await self.set(CONTROL, START)

    async def finish(self) -> int:
        """Polls until the call is done. Returns the bits that say why it failed."""
        while not (status := await self.get(CONTROL)) & DONE:
            await self.wait(8)
        return status & FAILED
