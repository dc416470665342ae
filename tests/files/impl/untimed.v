// nextpnr takes the pins of an UP5K's DSP block for those of registers. The clock that is reported allows for its inside.
// RUN: cargo rhls impl %s --top product --device ice40-up5k --clock-mhz 100 2>&1 | FileCheck %s
// CHECK: warning: `product` reaches {{[0-9][0-9]\.[0-9]+}} MHz, not the 100 asked for
// CHECK: help: the way to a DSP block and through it allows no more

module product(input ap_clk, input [15:0] a, b, output [31:0] y);
    assign y = a * b;
endmodule
