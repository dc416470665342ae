"""The models of cocotbext-wishbone, with random waits."""

import random
from typing import Any

from cocotbext.wishbone.driver import WBOp, WishboneMaster
from cocotbext.wishbone.monitor import WishboneSlave

from memory import SIZE, Memory

SIGNALS = {name: name for name in ("cyc", "stb", "we", "adr", "ack")} | {"datwr": "dat_w", "datrd": "dat_r"}
ACK, ERR = 1, 2


class WishboneControl:
    """A master of 32 bits."""

    def __init__(self, dut: Any, prefix: str, *, stalls: bool) -> None:
        self.model = WishboneMaster(dut, prefix, dut.ap_clk, signals_dict=SIGNALS)
        self.most_idle = 3 if stalls else 0

    async def cycle(self, address: int, length: int, data: bytes | None) -> bytes:
        """Reads or writes the words that hold these bytes, all in one cycle."""
        first, wanted = address - address % 4, range(address, address + length)
        padded = bytes(address - first) + (data or b"")
        operations = [
            WBOp(
                adr=at // 4,
                dat=None if data is None else int.from_bytes(padded[at - first :][:4], "little"),
                sel=sum(1 << lane for lane in range(4) if at + lane in wanted),
                idle=random.randint(0, self.most_idle),
            )
            for at in range(first, wanted.stop, 4)
        ]
        replies = await self.model.send_cycle(operations)
        assert [reply.ack for reply in replies] == [ACK] * len(operations)
        return b"".join(int(reply.datrd).to_bytes(4, "little") for reply in replies)[address - first :][:length]

    async def read(self, address: int, length: int) -> bytes:
        return await self.cycle(address, length, None)

    async def write(self, address: int, data: bytes) -> None:
        await self.cycle(address, len(data), data)


class WishboneMemory:
    """A slave. The model asks for one reply to each transfer, and for data if it is a read."""

    def __init__(self, dut: Any, prefix: str, memory: Memory) -> None:
        self.memory = memory
        self.bus = WishboneSlave(
            dut,
            prefix,
            dut.ap_clk,
            signals_dict=SIGNALS,
            datgen=iter(self.load, None),
            ackgen=iter(self.store_and_reply, None),
            waitreplygen=iter(lambda: random.choice([0, 0, 1, 5]), None),
        ).bus

    def word(self) -> range:
        lanes = len(self.bus.sel)
        return range(int(self.bus.adr.value) * lanes, (int(self.bus.adr.value) + 1) * lanes)

    def load(self) -> int:
        return int.from_bytes(self.memory.contents[self.word().start : self.word().stop], "little")

    def store_and_reply(self) -> int:
        if self.word().stop > SIZE:
            return ERR
        for lane, address in enumerate(self.word()):
            if self.bus.we.value and int(self.bus.sel.value) >> lane & 1:
                self.memory.contents[address] = int(self.bus.datwr.value) >> 8 * lane & 0xFF
        return ACK
