// What the engine must know of one kernel. `rhls-build` generates these tables; they mirror the compiler's
// `Interface` and `Kernel`.
#ifndef RHLS_SIM_MODEL_H
#define RHLS_SIM_MODEL_H

#include "abi.h"

class VerilatedContext;

namespace rhls {

struct ShellModel;
struct Waveform;

constexpr size_t UNKNOWN = SIZE_MAX;

// An index into `Model::widths`. Pin 0 has no bits, and stands for an absent port.
using PinId = uint32_t;

template <class T>
struct List {
    const T* items;
    size_t size;

    const T* begin() const { return items; }
    const T* end() const { return items + size; }
    const T& operator[](size_t index) const { return items[index]; }
};

struct Type;

struct Field {
    const char* name;
    uint64_t bit_offset;
    // 0 unless it is a bit-field.
    uint32_t bit_field;
    const Type* type;
};

struct Type {
    enum Kind { UNSIGNED, SIGNED, FLOAT, POINTER, ARRAY, STRUCT, OPAQUE } kind;
    size_t size;
    // The significant bits of a scalar.
    uint32_t bits;
    const Type* element;
    // Of a STRUCT, and of an OPAQUE that is a union.
    List<Field> fields;
};

struct WirePins {
    PinId input, output, output_valid, input_read;
};

struct RamPins {
    PinId address, enable, write_enable, write_data, read_data;
    // Runs of `run` words are dealt out to `banks` banks, and this is a port of `lanes` of them side by side.
    uint32_t bank, banks, lanes;
    uint64_t run;
    // The cycles that a read takes, and the low bits of the address that lie within a word.
    uint32_t latency, address_shift;
};

struct StreamPins {
    PinId data, possible, strobe;
    bool is_input, is_tested;
};

// An argument or a shared global.
struct Connection {
    const char* name;
    // The type of one element.
    const Type* type;
    enum Shape { VALUE, ONE, MANY } shape;
    // The extent that the source declares, or UNKNOWN.
    size_t bytes;
    bool may_alias;
    // Whether the source promises that it overlaps nothing else.
    bool is_restrict;
    // Whether others may change it during a call, or watch each write. For a STREAM: it is a pointer to one value.
    bool is_volatile;
    enum Hardware { WIRES, RAM, MEMORY, STREAM } hardware;

    WirePins wires;

    uint32_t word_bytes;
    uint64_t depth;
    List<RamPins> ports;

    PinId address;
    // An index into `Model::buses`, or UNKNOWN.
    size_t bus;

    StreamPins stream;
};

struct BusPins {
    uint32_t word_bytes;
    bool follows_pointers;
    bool is_volatile;
    PinId request_valid, request_ready, address, strobe, read_valid, read_data, write, write_data, write_done;
};

struct ControlPins {
    PinId clock, reset, start, done, idle, ready, result, trap;
};

// The class that Verilator generates, behind one interface.
struct Circuit {
    virtual ~Circuit() = default;
    // Stores the address of each pin but the first.
    virtual void locate(void** pins) = 0;
    virtual void eval() = 0;
    virtual void trace(Waveform*) {}
};

// As `Processes` in `rhls-compiler`. Tasks and stages go on after a call.
enum class Processes { NONE, SCOPED, TASKS, STAGES };

struct Model {
    // First, so that one symbol serves the C interface too.
    rhls_simulator simulator;
    Circuit* (*build)(VerilatedContext*);
    List<uint32_t> widths;
    List<PinId> inputs;
    ControlPins control;
    // Null if the kernel returns nothing.
    const Type* result;
    // The arguments, then the shared globals.
    List<Connection> connections;
    size_t argument_count;
    List<BusPins> buses;
    List<const char*> trap_sites;
    // Whether a call ends when the kernel has run out of input.
    bool free_running;
    // Whether what a call has written when it traps is open.
    bool imprecise_traps;
    // Whether the native kernel prints more than the hardware.
    bool omits_text;
    // Whether streams join parts of the kernel.
    bool has_stages;
    Processes processes;
    // Null unless the module has adapters.
    const ShellModel* shell;
};

// The entries of `rhls_simulator`.
rhls_instance* create(const Model&, const rhls_options*);
void destroy(rhls_instance*);
void reset(rhls_instance*);
void call(rhls_instance*, const rhls_call*, rhls_outcome*);
void access(rhls_instance*, const rhls_access*, rhls_outcome*);

}  // namespace rhls

#endif
