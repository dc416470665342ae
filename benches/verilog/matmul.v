// kernels/matmul.c, one product a cycle. The stages are address, multiply, and accumulate or write.
module matmul (
    input  wire        ap_clk,
    input  wire        ap_rst,
    input  wire        ap_start,
    output wire        ap_done,
    output wire        ap_idle,
    output wire        ap_ready,
    output wire [ 9:0] a_address0,
    output wire        a_ce0,
    input  wire [15:0] a_q0,
    output wire [ 9:0] b_address0,
    output wire        b_ce0,
    input  wire [15:0] b_q0,
    output wire [ 9:0] product_address0,
    output wire        product_ce0,
    output wire        product_we0,
    output wire [31:0] product_d0
);
  // The counter runs two steps past the end, while the pipeline drains.
  reg         past_end;
  reg  [ 4:0] i, j, k;
  reg  [ 9:0] written;
  reg  [31:0] term;
  reg  [31:0] sum;
  // High when k is 1, as the last term of the previous sum is then ready.
  reg         last;
  wire [31:0] total = sum + term;
  reg         filled;

  assign a_address0 = {i, k};
  assign a_ce0 = ap_start;
  assign b_address0 = {k, j};
  assign b_ce0 = ap_start;
  assign product_address0 = written;
  assign product_ce0 = last && filled;
  assign product_we0 = product_ce0;
  assign product_d0 = total;
  assign ap_done = last && past_end;
  assign ap_ready = ap_done;
  assign ap_idle = !ap_start;

  always @(posedge ap_clk) begin
    if (ap_rst || ap_done) {past_end, i, j, k} <= 16'd0;
    else if (ap_start) {past_end, i, j, k} <= {past_end, i, j, k} + 16'd1;
    if (ap_rst || ap_done) filled <= 1'b0;
    else if (last) filled <= 1'b1;
    last <= ap_start && !ap_rst && k == 5'd0;
    if (last) written <= {i, j};
    term <= $signed(a_q0) * $signed(b_q0);
    sum <= last ? 32'd0 : total;
  end
endmodule
