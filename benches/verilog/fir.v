// kernels/fir.c, one product a cycle. The stages are address, multiply, accumulate and write.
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
  // The counter runs three steps past the end, while the pipeline drains.
  reg         past_end;
  reg  [ 7:0] n;
  reg  [ 4:0] k;
  reg  [ 7:0] written;
  reg  [31:0] product;
  reg  [31:0] sum;
  // The product of tap 0 is ready when k is 2, and so is the sum before it.
  wire        first = k == 5'd2;
  reg         filled;

  assign samples_address0 = {1'b0, n} + {4'b0, k};
  assign samples_ce0 = ap_start;
  assign taps_address0 = k;
  assign taps_ce0 = ap_start;
  assign filtered_address0 = written;
  assign filtered_ce0 = first && filled;
  assign filtered_we0 = filtered_ce0;
  assign filtered_d0 = sum;
  assign ap_done = first && past_end;
  assign ap_ready = ap_done;
  assign ap_idle = !ap_start;

  always @(posedge ap_clk) begin
    if (ap_rst || ap_done) {past_end, n, k} <= 14'd0;
    else if (ap_start) {past_end, n, k} <= {past_end, n, k} + 14'd1;
    if (ap_rst || ap_done) filled <= 1'b0;
    else if (first) filled <= 1'b1;
    if (first) written <= n;
    product <= $signed(samples_q0) * $signed(taps_q0);
    sum <= (first ? 32'd0 : sum) + product;
  end
endmodule
