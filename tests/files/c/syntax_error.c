// RUN: not cargo rhls synth %s --top broken -o %t 2>&1 | FileCheck %s

// The message is clang's own.
int broken(int x) {
    // CHECK: syntax_error.c:[[@LINE+1]]:17: error: expected ';' after return statement
    return x + 1
}
