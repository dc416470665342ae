module bench;
  `include "control_bus.vh"
  reg [31:0] left = 0, sum = 0;
  wire ready, valid;
  wire [31:0] data;

  amplify kernel (
    `CONTROL_BUS, .in_TDATA(32'd1), .in_TVALID(left > 0), .in_TREADY(ready), .out_TDATA(data), .out_TVALID(valid),
    .out_TREADY(1'b1));

  always @(posedge clk) if (left > 0 && ready) left <= left - 1;
  always @(posedge clk) if (valid) sum <= sum + data;
  initial begin
    write('h10, 3);
    write('h24, 1000);
    left = 2;
    #200 write('h10, 50);
    check('h24, 1000);
    left = 6;
    #600 if (sum !== 4 * 3 + 4 * 50 + 2 * 1000) $fatal(1, "the sum is %0d", sum);
    $display("passed");
    $finish;
  end
endmodule
