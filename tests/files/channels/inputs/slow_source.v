// Gives `energy` a 1 in every fourth cycle.
module bench;
  reg clock = 0, reset = 1, start = 0, has_value = 1;
  reg [1:0] waited = 0;
  wire done, reads;
  wire [63:0] sum;
  energy kernel (
    .ap_clk(clock), .ap_rst(reset), .ap_start(start), .ap_done(done), .ap_return(sum),
    .samples_dout(16'd1), .samples_empty_n(has_value), .samples_read(reads)
  );

  always #1 clock = !clock;
  initial begin
    #4 reset = 0;
    start = 1;
    #5000 $finish;
  end
  always @(posedge clock) begin
    waited <= reads ? 0 : waited + 1;
    if (reads) has_value <= 0;
    else if (waited == 2) has_value <= 1;
    if (done && !reset) begin
      $display("sum = %0d", sum);
      $finish;
    end
  end
endmodule
