// Sends one record, whose first member is in the lowest bit, and prints the members of the answer.
module bench;
  reg clk = 0, rst_n = 0;
  wire [23:0] answer;
  wire is_valid;
  always #1 clk = !clk;
  kernel kernel (
    .ap_clk(clk), .ap_rst_n(rst_n), .ap_start(1'b1), .s_axis_in_TDATA({6'd0, 12'hfe3, -5'd3, 1'b1}), .s_axis_in_TVALID(1'b1),
    .out_TDATA(answer), .out_TVALID(is_valid), .out_TREADY(1'b1)
  );
  always @(posedge clk) if (is_valid) begin
    $display("%0d %0d %h", answer[0], $signed(answer[5:1]), answer[17:6]);
    $finish;
  end
  initial #4 rst_n = 1;
  initial #200 $finish;
endmodule
