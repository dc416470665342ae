module bench;
  `include "control_bus.vh"
  reg [31:0] left = 0;
  wire ready;

  pass kernel (`CONTROL_BUS, .rx_TDATA(8'd7), .rx_TVALID(left > 0), .rx_TREADY(ready), .tx_TREADY(1'b1));

  always @(posedge clk) if (left > 0 && ready) left <= left - 1;
  initial begin
    write('h10, 100);
    write('h00, 1);
    left = 5;
    #400 check('h18, 105);
    left = 20;
    #800 check('h18, 125);
    $display("passed");
    $finish;
  end
endmodule
