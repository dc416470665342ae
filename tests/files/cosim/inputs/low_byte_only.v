module low_byte_only (input wire [31:0] x, output wire [31:0] y);
  assign y = {24'd0, x[7:0] + 8'd1};
endmodule
