// Verilator's runtime, as one translation unit: parsing its headers takes most of the time.
#include "verilator.h"

#include <verilated.cpp>
#include <verilated_threads.cpp>
#if VM_TRACE_FST
#include <verilated_fst_c.cpp>
#elif VM_TRACE
#include <verilated_vcd_c.cpp>
#endif
