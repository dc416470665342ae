def signal_of(bus: Any, name: str) -> Any:
    """The signal of a LiteX interface that a port stands for, if it has one."""
    if name.islower():
        return getattr(bus, name)
    channel = name[:2] if name[:2] in ("AW", "AR") else name[0]
    return getattr(getattr(bus, channel.lower()), name[len(channel) :].lower(), None)


class Kernel(Module):
    """Has the interfaces `slaves` and `masters`, an endpoint for each of its `streams`, and all other `ports`."""

    def __init__(self, platform: Any) -> None:
        self.slaves, self.masters = buses()
        self.ports: dict[str, Any] = {}
        fixed = {"ap_clk": ClockSignal(), "ap_rst": ResetSignal(), "ap_rst_n": ~ResetSignal()}
        self.streams = {name: self.endpoint(fixed, *facts) for name, *facts in STREAMS}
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

    def endpoint(
        self, joined: dict[str, Any], is_input: bool, valid: str, ready: str, fields: dict[str, tuple[str, int]]
    ) -> Any:
        """Makes the endpoint of a stream, and notes in `joined` which of its signals each port is."""
        layout = [(field, width) for field, (_, width) in fields.items() if field != "last"]
        outer = inner = stream.Endpoint(layout)
        if not is_input:
            # An `ap_fifo` writes only when there is room, and an endpoint may wait for `valid` before it has any.
            queue = stream.SyncFIFO(layout, 2)
            self.submodules += queue
            inner, outer = queue.sink, queue.source
        joined |= {port: getattr(inner, field) for field, (port, _) in fields.items()}
        for port, signal in ((valid, inner.valid), (ready, inner.ready)):
            if port:
                joined[port] = signal
        # A signal that the kernel does not drive counts as high.
        if not (ready if is_input else valid):
            self.comb += (inner.ready if is_input else inner.valid).eq(1)
        return outer

    def add_to(self, soc: Any, name: str = MODULE, origin: int | None = None) -> None:
        """Puts the kernel's buses on the main bus of `soc`."""
        setattr(soc.submodules, name, self)
        for bus in self.slaves.values():
            soc.bus.add_slave(name, bus, SoCRegion(origin=origin, size=SIZE, cached=False))
        for prefix, bus in self.masters.items():
            soc.bus.add_master(f"{name}_{prefix}", bus)
