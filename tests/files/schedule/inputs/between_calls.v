// Shows the outputs of `kernel` some cycles after each call, when its input has changed.
module bench;
  reg clk = 0, rst = 1, start = 0;
  reg [31:0] x = 99;
  wire done;
  wire [31:0] plain, live, result;
  kernel kernel (
      .ap_clk(clk), .ap_rst(rst), .ap_start(start), .ap_done(done), .x(x), .plain(plain), .live(live), .ap_return(result));
  always #5 clk = ~clk;

  task call(input [31:0] value);
    begin
      {x, start} <= {value, 1'b1};
      @(posedge clk) while (!done) @(posedge clk);
      {x, start} <= {32'd99, 1'b0};
      repeat (3) @(posedge clk);
      $display("after %0d: %0d %0d %0d", value, plain, live, result);
    end
  endtask

  initial begin
    @(posedge clk) rst <= 0;
    @(posedge clk) $display("after the reset: %0d %0d %0d", plain, live, result);
    call(5);
    call(0);
    $finish;
  end
endmodule
