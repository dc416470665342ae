// The file that signals are written to. VM_TRACE_FST chooses its format when the simulator is built.
#ifndef RHLS_SIM_WAVEFORM_H
#define RHLS_SIM_WAVEFORM_H

#include <strings.h>

#include <cstring>

#if VM_TRACE_FST
#include <verilated_fst_c.h>
#else
#include <verilated_vcd_c.h>
#endif

namespace rhls {

#if VM_TRACE_FST
struct Waveform : VerilatedFstC {
    static constexpr char ENDING[] = ".fst";
#else
struct Waveform : VerilatedVcdC {
    static constexpr char ENDING[] = ".vcd";
#endif
    // Viewers tell the format by the name.
    static bool suits(const char* path) {
        const char* ending = std::strrchr(path, '.');
        return ending && strcasecmp(ending, ENDING) == 0;
    }
};

}  // namespace rhls

#endif
