// (left + right) * 3, in two cycles.
module scaled_sum (
  input wire clock,
  input wire enable,
  input wire [15:0] left,
  input wire [15:0] right,
  output reg [31:0] result
);
  reg [16:0] sum;
  always @(posedge clock) if (enable) begin
    sum <= {1'b0, left} + {1'b0, right};
    result <= {15'd0, sum} * 32'd3;
  end
endmodule
