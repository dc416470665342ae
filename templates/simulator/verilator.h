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
#include "waveform.h"
#endif

// Code that runs once. Optimising the statements that fill a large memory would take most of the build's time.
#undef VL_ATTR_COLD
#ifdef __clang__
#define VL_ATTR_COLD __attribute__((optnone, noinline))
#else
#define VL_ATTR_COLD __attribute__((optimize("O0")))
#endif

#include "shell_model.h"

#endif
