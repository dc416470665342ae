// Registers a valid/ready channel in both directions, at full rate.
module rhls__slice #(parameter WIDTH = 1) (
  input wire clk, rst,
  input wire in_valid,
  output wire in_ready,
  input wire [WIDTH-1:0] in,
  output reg out_valid = 0,
  input wire out_ready,
  output reg [WIDTH-1:0] out
);
  reg has_spare = 0;
  reg [WIDTH-1:0] spare;
  wire moves = out_ready || !out_valid;

  assign in_ready = !has_spare;

  always @(posedge clk) begin
    if (!has_spare) spare <= in;
    if (moves) {out_valid, out} <= has_spare ? {1'b1, spare} : {in_valid, in};
    has_spare <= !moves && (has_spare || in_valid);
    if (rst) {out_valid, has_spare} <= 0;
  end
endmodule
