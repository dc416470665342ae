// What the engine must know of a module's adapters. It mirrors the compiler's `bus::Shell`.
#ifndef RHLS_SIM_SHELL_MODEL_H
#define RHLS_SIM_SHELL_MODEL_H

#include "model.h"

namespace rhls {

// Bytes on the control bus; none if absent.
struct Window {
    uint32_t offset, bytes;

    uint32_t end() const { return offset + (bytes + 3) / 4 * 4; }
};

// `pins` are in the order in which the class of that bus names them.
struct StandardBus {
    enum Family { ABSENT, AXI, WISHBONE } family;
    const char* name;
    List<PinId> pins;
    uint32_t beat_bytes;
    // The clients of a master are these entries of `Model::buses`, which have no pins.
    size_t first_bus, clients;
};

struct LanePins {
    PinId data, valid, ready;
};

struct Adapter {
    enum Kind { REGISTERS, BUFFER, ADDRESS, VALUE_LANES, ARRAY_LANES, INPUT_SLICE } kind;
    // An index into `Model::connections`.
    size_t connection;
    Window input, output;
    LanePins from_software, to_software;
    // Whether a sender may take its offer back, as a FIFO's writer does.
    bool may_retract;
    // Of the registers of an input stream: how many values they have, and an input that empties them.
    PinId held, forgets;
    // Of a live register: its value, and whether the kernel reads that now.
    PinId seen, sees;
};

struct ShellModel {
    StandardBus control;
    // Absent unless calls are started on the control bus.
    PinId interrupt;
    uint32_t id;
    Window result;
    PinId proceed, error;
    // Present if each call starts by itself when the last has ended. While it is low, only the bench starts them.
    PinId is_left_alone;
    List<StandardBus> masters;
    List<Adapter> adapters;
};

}  // namespace rhls

#endif
