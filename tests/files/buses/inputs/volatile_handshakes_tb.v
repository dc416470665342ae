// Each input counts its transfers in tens, so transfer `n` of each output must be 11 * n.
module bench;
  reg clk = 0, rst_n = 0, a_valid = 0, slow = 0;
  reg [31:0] a = 0, b = 0, c = 0, xs = 0, ys = 0, zs = 0, cycle = 0;
  wire b_taken, c_ready, x_valid, y_valid, z_valid, done;
  wire [31:0] x, y, z;

  relay kernel (
    .ap_clk(clk), .ap_rst_n(rst_n), .ap_start(rst_n), .ap_done(done), .a(a_valid ? a : 32'bx), .a_ap_vld(a_valid),
    .b(b), .b_ap_ack(b_taken), .c_TDATA(c), .c_TVALID(1'b1), .c_TREADY(c_ready), .x(x), .x_ap_vld(x_valid),
    .y(y), .y_ap_vld(y_valid), .y_ap_ack(slow), .z_TDATA(z), .z_TVALID(z_valid), .z_TREADY(slow));

  always #5 clk = !clk;
  always @(posedge clk) begin
    {rst_n, cycle} <= {cycle > 1, cycle + 32'd1};
    {a_valid, slow} <= {cycle % 20 == 19, cycle % 3 == 0};
    if (a_valid) a <= a + 10;
    if (b_taken) b <= b + 10;
    if (c_ready) c <= c + 10;
    if (x_valid && x !== 11 * xs || y_valid && y !== 11 * ys || z_valid && z !== 11 * zs) $fatal(1, "a wrong value");
    xs <= xs + x_valid;
    ys <= ys + (y_valid && slow);
    zs <= zs + (z_valid && slow);
    if (done && xs == 5 && ys == 5 && zs == 5) $display("passed");
    if (done === 1 || cycle == 1000) $finish;
  end
endmodule
