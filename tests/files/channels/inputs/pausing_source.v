// Gives `kernel` four 1s, and pauses after the second.
module bench;
  reg clock = 0, reset = 1, start = 0;
  integer sent = 0, gap = 0;
  wire done, reads;
  wire [31:0] sum;
  kernel it (
    .ap_clk(clock), .ap_rst(reset), .ap_start(start), .ap_done(done), .ap_return(sum),
    .in_dout(32'd1), .in_empty_n(sent < 4 && gap == 0), .in_read(reads)
  );

  always #5 clock = !clock;
  initial begin
    repeat (2) @(posedge clock);
    reset <= 0;
    start <= 1;
  end
  always @(posedge clock) if (start) begin
    if (gap) gap <= gap - 1;
    if (reads) sent <= sent + 1;
    if (reads && sent == 1) gap <= 4;
    if (done) begin
      $display("sum = %0d", sum);
      $finish;
    end
  end
endmodule
