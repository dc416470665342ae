// kernels/fir.c, one product a cycle. The stages are address, multiply, and accumulate or write.
module fir (
    input  wire        ap_clk,
    input  wire        ap_rst,
    input  wire        ap_start,
    output wire        ap_done,
    output wire        ap_idle,
    output wire        ap_ready,
    output wire [ 8:0] samples_address0,
    output wire        samples_ce0,
    input  wire [15:0] samples_q0,
    output wire [ 4:0] taps_address0,
    output wire        taps_ce0,
    input  wire [15:0] taps_q0,
    output wire [ 7:0] filtered_address0,
    output wire        filtered_ce0,
    output wire        filtered_we0,
    output wire [31:0] filtered_d0
);
  // The counter runs two steps past the end, while the pipeline drains.
  reg         past_end;
  reg  [ 7:0] n;
  reg  [ 4:0] k;
  reg  [ 7:0] written;
  reg  [31:0] product;
  reg  [31:0] sum;
  // High when k is 1, as the last term of the previous sum is then ready.
  reg         last;
  wire [31:0] total = sum + product;
  reg         filled;

  assign samples_address0 = {1'b0, n} + {4'b0, k};
  assign samples_ce0 = ap_start;
  assign taps_address0 = k;
  assign taps_ce0 = ap_start;
  assign filtered_address0 = written;
  assign filtered_ce0 = last && filled;
  assign filtered_we0 = filtered_ce0;
  assign filtered_d0 = total;
  assign ap_done = last && past_end;
  assign ap_ready = ap_done;
  assign ap_idle = !ap_start;

  always @(posedge ap_clk) begin
    if (ap_rst || ap_done) {past_end, n, k} <= 14'd0;
    else if (ap_start) {past_end, n, k} <= {past_end, n, k} + 14'd1;
    if (ap_rst || ap_done) filled <= 1'b0;
    else if (last) filled <= 1'b1;
    last <= ap_start && !ap_rst && k == 5'd0;
    if (last) written <= n;
    product <= $signed(samples_q0) * $signed(taps_q0);
    sum <= last ? 32'd0 : total;
  end
endmodule
