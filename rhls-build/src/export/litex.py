def signal_of(bus: Any, name: str) -> Any:
    """The signal of a LiteX interface that a port stands for, if it has one."""
    if name.islower():
        return getattr(bus, name)
    channel = name[:2] if name[:2] in ("AW", "AR") else name[0]
    return getattr(getattr(bus, channel.lower()), name[len(channel) :].lower(), None)


class Kernel(Module):
    """Has the interfaces `slaves` and `masters`, and every other port, such as `interrupt`, in `ports`."""

    def __init__(self, platform: Any) -> None:
        self.slaves, self.masters = buses()
        self.ports: dict[str, Any] = {}
        fixed = {"ap_clk": ClockSignal(), "ap_rst": ResetSignal(), "ap_rst_n": ~ResetSignal()}
        connections = {}
        for direction, name, width in PORTS:
            owners = [(prefix, bus) for prefix, bus in (self.slaves | self.masters).items() if name.startswith(prefix + "_")]
            signal = fixed.get(name)
            if owners:
                prefix, bus = max(owners, key=lambda owner: len(owner[0]))
                signal = signal_of(bus, name[len(prefix) + 1 :])
            if signal is None:
                signal = self.ports[name] = Signal(width, name=name)
            connections[f"{direction}_{name}"] = signal[:width] if len(signal) > width else signal
        self.specials += Instance(MODULE, **connections)
        platform.add_source(str(SOURCE))

    def add_to(self, soc: Any, name: str = MODULE, origin: int | None = None) -> None:
        """Puts the kernel's buses on the main bus of `soc`."""
        setattr(soc.submodules, name, self)
        for bus in self.slaves.values():
            soc.bus.add_slave(name, bus, SoCRegion(origin=origin, size=SIZE, cached=False))
        for prefix, bus in self.masters.items():
            soc.bus.add_master(f"{name}_{prefix}", bus)
