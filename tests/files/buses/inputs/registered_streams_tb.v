// Counts through `increment`: at full speed, under random stalls, and again after a reset in the middle of a transfer.
module bench;
  reg clk = 0, rst_n = 0, in_valid = 1, out_ready = 0, stalls = 0, was_refused = 0;
  reg [31:0] sent = 0, received = 0;
  wire in_ready, out_valid;
  wire [31:0] data;

  increment kernel (
    .ap_clk(clk), .ap_rst_n(rst_n), .in_TDATA(sent), .in_TKEEP(4'hf), .in_TSTRB(4'hf), .in_TLAST(1'b0),
    .in_TVALID(in_valid), .in_TREADY(in_ready), .out_TDATA(data), .out_TVALID(out_valid), .out_TREADY(out_ready));

  always #5 clk = !clk;
  always @(posedge clk) if (!rst_n) begin
    if (out_valid !== 0 || in_ready !== 0) $fatal(1, "a handshake is high during reset");
    {sent, received, was_refused} <= 0;
  end else begin
    if (was_refused && !out_valid) $fatal(1, "an offer was taken back");
    if (out_valid && data !== received + 1) $fatal(1, "value %0d is %0d", received, data);
    was_refused <= out_valid && !out_ready;
    sent <= sent + (in_valid && in_ready);
    received <= received + (out_valid && out_ready);
    if (!in_valid || in_ready) in_valid <= !stalls || $random % 2;
    out_ready <= !stalls || $random % 2;
  end

  initial begin
    repeat (2) begin
      repeat (3) @(negedge clk);
      {rst_n, stalls} = 2'b10;
      repeat (100) @(negedge clk);
      if (received < 95) $fatal(1, "only %0d values in 100 cycles", received);
      stalls = 1;
      repeat (500) @(negedge clk);
      if (received < 200) $fatal(1, "stuck at %0d values", received);
      while (!out_valid) @(negedge clk);
      rst_n = 0;
    end
    $display("passed");
    $finish;
  end
endmodule
