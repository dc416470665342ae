// A project's script or configuration gives the files, flags, top, clock, directives and test data.
// RUN: cp -r %S/inputs/project "my project" && cp %s "my project/src/scale.cpp"
// RUN: cargo rhls cosim "my project/run_hls.tcl" -o tcl 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix REPORT < tcl/report.json
// RUN: grep -x 84 "my project/target/rhls/csim/build/result.txt"
// RUN: cargo rhls synth "my project/hls_config.cfg" -o cfg && diff tcl/scale.v cfg/scale.v
//
// CHECK: warning: `config_compile` has no effect in rhls
// CHECK-NEXT: my project/run_hls.tcl:11
// CHECK-NOT: warning
// CHECK: `scale` passed
// REPORT: "device": "xc7"
// REPORT: "clock_mhz": 125
// REPORT: "trip_count": 16
// REPORT-NEXT: "ii": 2
//
// A copy of a header may be in a folder that is searched, and test data may be a link.
// RUN: (cd "my project" && mv src/ap_int.h include && mv test/input.txt set1.txt && ln -s ../set1.txt test/input.txt)
// RUN: rm -r "my project/target" && cargo rhls cosim "my project/run_hls.tcl"
//
// One that is not the vendor's gives way too, but not in silence.
// RUN: sed -i 1d "my project/include/ap_int.h"
// RUN: cargo rhls synth "my project/run_hls.tcl" -o %t 2>&1 | grep 'warning: rhls uses its own header in place of .*ap_int.h'
//
// The command line overrides the project, also one saved on Windows.
// RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r/' "my project/run_hls.tcl") > "my project/windows.tcl"
// RUN: cargo rhls synth "my project/windows.tcl" --clock-mhz 50 -o %t | grep '50 MHz'
//
// RUN: printf 'set_top scale\nadd_files absent.cpp\n' > absent.tcl
// RUN: not cargo rhls synth absent.tcl -o %t 2>&1 | FileCheck %s --check-prefix ABSENT
// ABSENT: error: `absent.cpp` does not exist
// ABSENT-NEXT: absent.tcl:2
// RUN: printf 'set_top scale\nadd_files $unset\n' > broken.tcl
// RUN: not cargo rhls synth broken.tcl -o %t 2>&1 | FileCheck %s --check-prefix BROKEN
// BROKEN: can't read "unset"
// BROKEN: broken.tcl" line 2
#include "ap_int.h"
#include "scale.h"

void scale(const int in[32], int out[32]) {
each:
    for (int i = 0; i < 32; i++) out[i] = ap_int<16>(in[i] * FACTOR);
}
