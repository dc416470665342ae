// Fills a moving sum, resets it, and feeds it zeros.
module bench;
  reg clk = 0, rst = 1, start = 0;
  reg [31:0] x;
  reg signed [31:0] last;
  wire done;
  wire [31:0] result;
  moving_sum kernel (.ap_clk(clk), .ap_rst(rst), .ap_start(start), .ap_done(done), .x(x), .ap_return(result));
  always #5 clk = ~clk;

  task call(input [31:0] value);
    begin
      x <= value;
      start <= 1;
      @(posedge clk);
      while (!done) @(posedge clk);
      last = result;
      start <= 0;
    end
  endtask

  initial begin
    repeat (2) @(posedge clk);
    rst <= 0;
    repeat (64) call(100);
    $display("before reset: %0d", last);
    rst <= 1;
    repeat (200) @(posedge clk);
    rst <= 0;
    repeat (1000) call(0);
    $display("after reset and 1000 zeros: %0d", last);
    $finish;
  end
endmodule
