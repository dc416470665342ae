// A queue of 2**BITS words.
module rhls__fifo #(parameter WIDTH = 1, BITS = 1) (
  input wire clk, rst,
  input wire push,
  input wire [WIDTH-1:0] in,
  output wire room,
  input wire pop,
  output wire [WIDTH-1:0] out,
  output wire valid
);
  (* ram_style = "distributed" *) reg [WIDTH-1:0] words [0:(1 << BITS) - 1];
  // Only if `head` has no value at power-up can Yosys move it into a block RAM, on a device that has no other.
  reg [BITS:0] head, tail;

  assign valid = head != tail;
  assign room = head != {~tail[BITS], tail[BITS-1:0]};
  assign out = words[head[BITS-1:0]];

  always @(posedge clk) if (push) words[tail[BITS-1:0]] <= in;
  always @(posedge clk) begin
    if (push) tail <= tail + 1'b1;
    if (pop) head <= head + 1'b1;
    if (rst) {head, tail} <= 0;
  end
endmodule
