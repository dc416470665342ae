// Verilator's runtime, as one translation unit: parsing its headers takes most of the time.
#include "verilator.h"

#include <verilated.cpp>
#include <verilated_threads.cpp>
#if VM_TRACE_FST
#if !__has_include(<zlib.h>) || !(__has_include(<gtkwave/lz4.c>) || __has_include(<lz4.h>))
#error "FST waveforms need zlib and LZ4. Install them (Debian: `apt install zlib1g-dev liblz4-dev`), or choose VCD."
#else
#include <verilated_fst_c.cpp>
#endif
#elif VM_TRACE
#include <verilated_vcd_c.cpp>
#endif
