// Offers the value that a call has stored until it is taken.
module rhls__give #(parameter WIDTH = 1) (
  input wire clk, rst, halted,
  input wire stores,
  input wire [WIDTH-1:0] value,
  output reg valid = 0,
  input wire ready,
  output reg [WIDTH-1:0] data
);
  always @(posedge clk) begin
    if (stores) data <= value;
    valid <= (stores || valid && !ready) && !halted && !rst;
  end
endmodule
