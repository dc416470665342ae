// A running total that gets its initial value only at power-on.
module kernel (
  input wire ap_clk, ap_rst, ap_start,
  output wire ap_done, ap_idle, ap_ready,
  input wire [31:0] step,
  output wire [31:0] ap_return
);
  reg [31:0] total = 32'd10;
  assign {ap_done, ap_ready, ap_idle} = {ap_start, ap_start, !ap_start};
  assign ap_return = total + step;
  always @(posedge ap_clk) if (ap_start) total <= ap_return;
endmodule
