// The C interface of a simulated kernel. The `rhls` crate declares the same types in Rust.
#ifndef RHLS_SIM_ABI_H
#define RHLS_SIM_ABI_H

#include <stddef.h>
#include <stdint.h>

extern "C" {

// One instance of a kernel's hardware. It may move between threads, and instances run in parallel.
struct rhls_instance;

// Fixed for the life of an instance.
struct rhls_options {
    // The file to write a waveform to, or null.
    const char* waveform;
    // Cycles from a request on a memory port to its answer; at least 1.
    uint32_t memory_latency;
    // If not 0, memory ports refuse requests and answer late at random, drawn from `stall_seed`.
    uint32_t stalls;
    uint64_t stall_seed;
};

// Host memory that a call may touch.
struct rhls_region {
    void* address;
    // SIZE_MAX if unknown: the caller then vouches for whatever the kernel reaches from `address`.
    size_t bytes;
    // If 0, a write is an error.
    uint32_t writable;
};

// Bytes that the surroundings write during a call.
struct rhls_change {
    // They are there from this cycle on, counted from 1.
    uint64_t cycle;
    void* address;
    const void* value;
    size_t bytes;
};

struct rhls_call {
    // One for each of the kernel's arguments (for a value or a stream, the bytes that it has), then one for each shared global,
    // then any others that the kernel may reach by following pointers.
    const rhls_region* regions;
    size_t region_count;
    // Where to store the return value, if there is one.
    void* result;
    uint64_t max_cycles;
    // If not 0, the reset is asserted in this cycle, counted from 1.
    uint64_t reset_cycle;
    // By cycle.
    const rhls_change* changes;
    size_t change_count;
};

enum rhls_status : uint32_t {
    RHLS_DONE = 0,
    RHLS_TRAP = 1,
    RHLS_CYCLE_LIMIT = 2,
    // A read or write outside the regions. It did not touch host memory.
    RHLS_OUT_OF_BOUNDS = 3,
    // Memory was written through one argument and accessed through another.
    RHLS_OVERLAP = 4,
    // The Verilog broke the rules of a port, or stopped the simulator.
    RHLS_PROTOCOL = 5,
    // The instance could not be set up, for example because the waveform file cannot be written.
    RHLS_SETUP = 6,
    // Every task waits for another, or for a stream that has no more values.
    RHLS_DEADLOCK = 7,
    // The call was cut short by `reset_cycle`.
    RHLS_WAS_RESET = 8,
};

// The pointers are valid until the instance is next used.
struct rhls_outcome {
    rhls_status status;
    // For RHLS_TRAP, counted from 1.
    uint32_t trap_site;
    // From start to done, both included.
    uint64_t cycles;
    // A complete description of any status but RHLS_DONE, in UTF-8. Never null.
    const char* message;
    // Lines to add to a message about any wrong result, each after a newline. Never null.
    const char* note;
    // What the kernel printed.
    const char* printed;
    size_t printed_bytes;
    // For each argument that is a stream, the values that it is left with. Null if none is, or the call did not start.
    const rhls_region* streams;
};

enum rhls_access_kind : uint32_t {
    RHLS_READ = 0,
    RHLS_WRITE = 1,
    // Runs until the interrupt is high, for at most `value` cycles. Gives the interrupt's level.
    RHLS_WAIT = 2,
    // Asserts the module's reset.
    RHLS_RESET = 3,
    // Adds the values in the only region to the stream that is argument `offset`. Each has `value` bytes.
    RHLS_SEND = 4,
    // Takes the values that the kernel has written to that stream. They are among the outcome's `streams`.
    RHLS_RECEIVE = 5,
};

// One step of a driver.
struct rhls_access {
    rhls_access_kind kind;
    uint32_t offset;
    uint32_t* value;
    // The memory that masters reach meanwhile. Any other address gets an error response.
    const rhls_region* regions;
    size_t region_count;
};

// Each kernel's object file defines one constant of this type.
struct rhls_simulator {
    // Never fails: the first call reports what went wrong.
    rhls_instance* (*create)(const rhls_options*);
    void (*destroy)(rhls_instance*);
    // Asserts the reset of the module, in the next cycle that it runs.
    void (*reset)(rhls_instance*);
    // Writes made before a failure stay made. The instance can be called again after any outcome: the module is reset
    // first if the call was cut short.
    void (*call)(rhls_instance*, const rhls_call*, rhls_outcome*);
    // Only for a kernel that has all its arguments but streams on a control bus and masters.
    void (*access)(rhls_instance*, const rhls_access*, rhls_outcome*);
};
}

#endif
