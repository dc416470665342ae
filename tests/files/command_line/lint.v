// The tests' own `lint` can fail.
// RUN: not lint %s 2>&1 | FileCheck %s
// CHECK: UNUSEDSIGNAL
module lint (input wire read, input wire unread, output wire result);
  assign result = read;
endmodule
