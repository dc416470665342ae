// A queue of 2**BITS words. It may be pushed only while it has room.
module rhls__fifo #(parameter WIDTH = 1, BITS = 1) (
  input wire clk, rst,
  input wire push,
  input wire [WIDTH-1:0] in,
  output reg room = 1,
  input wire pop,
  output wire [WIDTH-1:0] out,
  output reg valid = 0
);
  (* ram_style = "distributed" *) reg [WIDTH-1:0] words [0:(1 << BITS) - 1];
  // Only if `head` has no value at power-up can Yosys move it into a block RAM, on a device that has no other.
  reg [BITS-1:0] head, tail;
  wire [BITS-1:0] next_head = head + 1'b1, next_tail = tail + 1'b1;

  assign out = words[head];

  // The free slot is written in every cycle, since `push` comes too late to reach each cell of the RAM.
  always @(posedge clk) if (room) words[tail] <= in;
  always @(posedge clk) begin
    if (push) tail <= next_tail;
    if (pop) head <= next_head;
    // Both flags are registers, since much depends on them.
    if (push != pop) {valid, room} <= {push || next_head != tail, pop || next_tail != head};
    if (rst) {head, tail, valid, room} <= {{(2 * BITS + 1){1'b0}}, 1'b1};
  end
endmodule
