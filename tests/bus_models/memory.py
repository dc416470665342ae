"""The memory behind the masters."""

import random

SIZE = 1 << 15


class Memory:
    """Random bytes. An access beyond them raises `IndexError`, which the bus models answer with an error."""

    def __init__(self) -> None:
        self.contents = bytearray(random.randbytes(SIZE))

    def span(self, address: int, length: int) -> slice:
        if address + length > SIZE:
            raise IndexError(address)
        return slice(address, address + length)

    # The models of cocotbext-axi await these two.
    async def read(self, address: int, length: int) -> bytes:
        return bytes(self.contents[self.span(address, length)])

    async def write(self, address: int, data: bytes) -> None:
        self.contents[self.span(address, len(data))] = data
