set top scale
set flags "-std=c++14 -Iinclude"

open_project -reset project
set_top $top
add_files src/*.cpp -cflags "$flags -DFACTOR=[expr {2 * 2}]"
add_files -tb {test/bench.cpp test/input.txt} -cflags $flags
open_solution solution
set_part {xc7z020clg400-1}
create_clock -period 8
config_compile -name_max_length 80
source directives.tcl
csim_design -argv "input.txt result.txt"
csynth_design

# Only the first synthesis counts.
create_clock -period 10
csynth_design
open_solution slower
create_clock -period 20
