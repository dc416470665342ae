// A test bench may use `typeid`, also of a class that the kernel uses.
// RUN: cargo rhls cosim %s %S/inputs/typed_bench.cpp --top area | grep -x 'a square'
#include "inputs/square.h"

int area(int side) { return Square(side).size(); }
