// Xilinx parts need only Yosys.
// RUN: cargo rhls impl %s --top mac --device xc7 --json | FileCheck %s
// CHECK: "brams":1,{{.*}}"dsps":1,"ffs":4,"fmax_mhz":null,{{.*}}"luts":4,

// RUN: not cargo rhls impl %s --top 'mac; help' --device xc7 2>&1 | FileCheck %s --check-prefix NAME
// NAME: not a plain Verilog identifier

module mac(input ap_clk, input write, input [9:0] address, input [15:0] a, b, output reg [3:0] mixed,
           output reg [15:0] word, output [31:0] product);
    reg [15:0] words [0:1023];
    assign product = a * b;
    always @(posedge ap_clk) begin
        mixed <= a[3:0] ^ b[3:0];
        if (write) words[address] <= a;
        word <= words[address];
    end
endmodule
