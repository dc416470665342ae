"""Compares the files of rhls's boards, in the folder that is named, with those of litex-boards."""

import importlib
import sys
import tomllib
from pathlib import Path
from typing import Any

from litex.build.generic_platform import IOStandard, Pins, Subsignal

# The module of each board there, and where its SPI pins come from: a connector or a resource, and four of its pins.
BOARDS: dict[str, tuple[str, str, list[Any]]] = {
    "icebreaker": ("icebreaker", "PMOD1A", [3, 1, 2, 0]),
    "tang-nano-9k": ("sipeed_tang_nano_9k", "J6", [4, 5, 6, 7]),
    "tang-nano-20k": ("sipeed_tang_nano_20k", "spisdcard0", ["clk", "mosi", "miso", "cs_n"]),
    "ulx3s-85f": ("radiona_ulx3s", "gpio", ["0.p", "1.p", "2.p", "3.p"]),
}
KINDS = {"led": ["user_led_n", "led_n", "user_led"], "button": ["user_btn_n", "btn", "user_btn"]}


def published(module: str) -> tuple[dict[str, str], dict[str, str]]:
    """The location of each signal and of each pin of a connector, and the standard that is stated for a location."""
    source = importlib.import_module(f"litex_boards.platforms.{module}")
    locations: dict[str, str] = {}
    standards: dict[str, str] = {}
    for name, number, *parts in getattr(source, "_io", None) or source._io_common:
        signals = [(f"{name}{number}.{it.name}", it.constraints + parts) for it in parts if isinstance(it, Subsignal)]
        for signal, constraints in signals or [(f"{name}{number}", parts)]:
            location = next(it.identifiers[0] for it in constraints if isinstance(it, Pins))
            locations[signal] = location
            standards.update((location, it.name) for it in constraints if isinstance(it, IOStandard))
    for connector, pins in getattr(source, "_connectors", []):
        locations |= {f"{connector}.{at}": pin for at, pin in enumerate(pins.split())}
    return locations, standards


def check(board: dict[str, Any], module: str, spi_source: str, spi_pins: list[Any]) -> None:
    locations, standards = published(module)
    spi = [f"{spi_source}{pin}" if spi_source == "gpio" else f"{spi_source}.{pin}" for pin in spi_pins]
    signals = [f"clk{board['oscillator-mhz']}0", "serial0.rx", "serial0.tx", *spi]
    assert list(board["link"].values()) == [locations[signal] for signal in signals], module

    on_headers = {location for signal, location in locations.items() if signal.startswith(("PMOD", "J6", "gpio"))}
    for name, place in board["pins"].items():
        location, standard = (place, "LVCMOS33") if isinstance(place, str) else (place["location"], place["standard"])
        assert standard == standards.get(location, "LVCMOS33"), (module, name)
        kind, number = name[:-1], name[-1]
        if kind == "gpio":
            assert location in on_headers, (module, name)
        else:
            assert location == next(locations[it + number] for it in KINDS[kind] if it + number in locations), name


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("*.toml"))
    assert [file.stem for file in files] == sorted(BOARDS, key=lambda name: f"{name}.toml")
    for file in files:
        check(tomllib.loads(file.read_text()), *BOARDS[file.stem])


if __name__ == "__main__":
    main()
