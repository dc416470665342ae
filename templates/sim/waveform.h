// The file that signals are written to. VM_TRACE_FST chooses its format when the simulator is built.
#ifndef RHLS_SIM_WAVEFORM_H
#define RHLS_SIM_WAVEFORM_H

#if VM_TRACE_FST
#include <verilated_fst_c.h>

#include <csignal>
#include <cstdlib>

namespace rhls {

// An FST file is unreadable until it is closed, and co-simulation ends without destroying its one instance.
struct Waveform : VerilatedFstC {
    Waveform() {
        latest = this;
        std::atexit(close_latest);
        std::at_quick_exit(close_latest);
        std::signal(SIGABRT, [](int) { close_latest(); });
    }
    ~Waveform() { latest = nullptr; }

private:
    static inline Waveform* latest;
    static void close_latest() {
        if (latest) latest->close();
    }
};

}  // namespace rhls
#else
#include <verilated_vcd_c.h>

namespace rhls {
struct Waveform : VerilatedVcdC {};
}
#endif

#endif
