// Verilator's headers, set up so that printing and stopping reach the engine and not the process.
#ifndef RHLS_SIM_VERILATOR_H
#define RHLS_SIM_VERILATOR_H

namespace rhls {
int print(const char* format, ...);
}

#define VL_PRINTF rhls::print
#define VL_TIME_CONTEXT
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP

#include <verilated.h>
#if VM_TRACE
#include <verilated_vcd_c.h>
#endif

#include "model.h"

#endif
