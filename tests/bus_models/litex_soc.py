"""Writes `soc.v`: a LiteX system of a PicoRV32 and the kernel of `kernel_litex.py`, whose streams make a loop.

It runs in the folder of those and of `firmware.bin`, and prints the paths of the other Verilog that the system needs.
"""

import importlib
import sys
from pathlib import Path

from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.soc.integration.common import get_mem_data
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect import stream, wishbone
from migen import ClockDomain, If

KERNEL = 0x8000_0000
VERDICT = 0x9000_0000


def main() -> None:
    platform = SimPlatform("sim", [("clock", 0, Pins(1)), ("reset", 0, Pins(1)), ("verdict", 0, Pins(32))])
    firmware = get_mem_data("firmware.bin", endianness="little")
    soc = SoCCore(
        platform,
        50e6,
        cpu_type="picorv32",
        integrated_rom_size=0x1000,
        integrated_rom_init=firmware,
        integrated_sram_size=0x1000,
        with_uart=False,
        with_timer=False,
    )
    soc.clock_domains.cd_sys = ClockDomain("sys")
    soc.comb += [soc.cd_sys.clk.eq(platform.request("clock")), soc.cd_sys.rst.eq(platform.request("reset"))]

    sys.path.insert(0, ".")
    kernel = importlib.import_module("kernel_litex").Kernel(platform)
    kernel.add_to(soc, origin=KERNEL)
    soc.submodules.loop = stream.SyncFIFO([("data", 32)], 64)
    soc.comb += [kernel.streams["out"].connect(soc.loop.sink), soc.loop.source.connect(kernel.streams["in"])]

    verdict, bus = platform.request("verdict"), wishbone.Interface()
    soc.bus.add_slave("verdict", bus, SoCRegion(origin=VERDICT, size=4, cached=False))
    soc.sync += [bus.ack.eq(bus.cyc & bus.stb & ~bus.ack), If(bus.ack & bus.we, verdict.eq(bus.dat_w))]

    platform.get_verilog(soc, name="soc", regular_comb=True).write("soc.v")
    print(*(Path(source[0]) for source in platform.sources), sep="\n")


if __name__ == "__main__":
    main()
