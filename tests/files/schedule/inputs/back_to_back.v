// Gives `running` new arguments in every cycle in which it is ready.
module bench;
  reg clock = 0, reset = 1;
  reg [31:0] started = 0, finished = 0, cycles = 0, total = 0, wrong = 0;
  wire ready, done;
  wire [31:0] result;
  running kernel(.ap_clk(clock), .ap_rst(reset), .ap_start(!reset && started < 20), .ap_ready(ready), .ap_done(done),
      .ap_idle(), .x(started * 32'd100003), .y(started + 32'd7), .ap_return(result));
  always #1 clock = !clock;
  always @(posedge clock) begin
    reset <= 0;
    cycles <= cycles + 1;
    if (ready) started <= started + 1;
    if (done) begin
      total = total + finished * 100003 * (finished + 7) * finished * 100003;
      if (result !== total + finished + 7) wrong <= wrong + 1;
      finished <= finished + 1;
    end
    if (finished == 20 || cycles == 1000) begin
      $display("%0d calls in %0d cycles, %0d wrong", finished, cycles, wrong);
      $finish;
    end
  end
endmodule
