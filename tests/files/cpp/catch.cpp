// A `catch` is refused if a throw can reach it. Any other is simply right, and the test bench has real exceptions.
// RUN: not cargo rhls synth %s --top direct -o %t 2>&1 | FileCheck %s --check-prefix DIRECT
// RUN: not cargo rhls synth %s --top in_library -o %t 2>&1 | FileCheck %s --check-prefix LIBRARY
// RUN: not cargo rhls synth %s --top by_pointer -o %t 2>&1 | FileCheck %s --check-prefix POINTER
// RUN: not cargo rhls synth %s --top guarded -o %t 2>&1 | FileCheck %s --check-prefix GUARD
// RUN: cargo rhls synth %s --top unseen -o %t
// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --implicit-check-not warning
#include <array>
#include <memory>
#include <stdexcept>

static int parse(int x) {
    if (x < 0) throw std::domain_error("negative");
    return 2 * x;
}

int direct(int x) {
    try {
        return parse(x);
        // DIRECT: error: hardware cannot catch an exception
        // DIRECT-NEXT: catch.cpp:[[@LINE+2]]:
        // DIRECT: help: return the error as a value
    } catch (const std::exception &) {
        return -1;
    }
}

int in_library(const std::array<int, 4> &table, unsigned index, int &status) {
    try {
        return table.at(index);
        // LIBRARY: catch.cpp:[[@LINE+1]]:
    } catch (...) {
        status = 1;
        throw;
    }
}

static int negate(int x) { return -x; }

int by_pointer(int x, bool which) {
    try {
        return (which ? parse : negate)(x);
        // POINTER: catch.cpp:[[@LINE+1]]:
    } catch (...) {
        return -1;
    }
}

struct Selection {
    volatile int *line;
    explicit Selection(volatile int *line) : line(line) { *line = 1; }
    // GUARD: error: an exception is a trap in hardware, and would not run the destructor that writes here
    // GUARD-NEXT: catch.cpp:[[@LINE+1]]:
    ~Selection() { *line = 0; }
};

int guarded(volatile int *line, int x) {
    Selection selection(line);
    return parse(x);
}

struct Scratch {
    int values[2];
    ~Scratch() { values[0] = 0; }
};

// The first destructor writes only its own object, and nothing can throw while the second is due.
int unseen(volatile int *line, int x) {
    Scratch scratch = {{parse(x), 1}};
    int sum = parse(x - 1) + scratch.values[0];
    Selection selection(line);
    return sum + parse(x & 255);
}

int kernel(const std::array<int, 4> &table, int x) {
    auto sum = std::make_unique<int>(0), extra = std::make_unique<int>(1);
    try {
        *sum = table.at(x & 3) + parse(x & 255);
    } catch (...) {
        return -1;
    }
    return *sum + *extra + parse(x);
}

// CHECK: `kernel` passed: 3 calls
int main() {
    std::array<int, 4> table = {10, 20, 30, 40};
    if (direct(-3) != -1 || kernel(table, 5) != 41) return 1;
    try {
        kernel(table, -1);
    } catch (const std::domain_error &) {
        return kernel(table, 0) != 11;
    }
    return 2;
}
