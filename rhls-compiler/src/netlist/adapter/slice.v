// Registers a valid/ready channel at full rate: FORWARD its `valid` and data, REVERSE its `ready`. Each holds one value.
module rhls__slice #(parameter WIDTH = 1, parameter [0:0] FORWARD = 1, REVERSE = 1) (
  input wire clk, rst,
  input wire in_valid,
  output wire in_ready,
  input wire [WIDTH-1:0] in,
  output wire out_valid,
  input wire out_ready,
  output wire [WIDTH-1:0] out
);
  reg has_spare = 0, has_front = 0;
  reg [WIDTH-1:0] spare, front;
  wire has_next = has_spare || in_valid;
  wire [WIDTH-1:0] next = has_spare ? spare : in;
  wire moves = out_ready || FORWARD && !has_front;

  assign in_ready = REVERSE ? !has_spare : moves;
  assign out_valid = FORWARD ? has_front : has_next;
  assign out = FORWARD ? front : next;

  always @(posedge clk) begin
    if (!has_spare) spare <= in;
    if (moves) {has_front, front} <= {FORWARD && has_next, next};
    has_spare <= REVERSE && has_next && !moves;
    if (rst) {has_front, has_spare} <= 0;
  end
endmodule
