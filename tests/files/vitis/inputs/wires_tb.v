// Offers a new input in each cycle but a few, with `ap_start` high.
module bench;
  reg clk = 0, rst = 1;
  reg [15:0] cycle = 0, sent = 0, results = 0, wrong = 0, last = 0;
  wire is_offered = !rst && sent < 30 && cycle != 5 && cycle != 6;
  wire is_valid, ready;
  wire [31:0] y;
  always #1 clk = !clk;
  kernel kernel (
    .ap_clk(clk), .ap_rst(rst), .ap_start(!rst), .ap_ready(ready),
    .x(is_offered ? {16'd1, 16'd0, 16'd3, sent} : 64'bx), .x_ap_vld(is_offered), .y(y), .y_ap_vld(is_valid)
  );
  always @(posedge clk) if (!rst) begin
    cycle <= cycle + 1;
    if (ready) sent <= sent + 1;
    if (is_valid) {results, last} <= {results + 16'd1, cycle};
    if (is_valid && y !== {results - 16'd1, results * 16'd3}) wrong <= wrong + 1;
    if (cycle == 100) begin
      $display("%0d results, %0d wrong, last in cycle %0d", results, wrong, last);
      $finish;
    end
  end
  initial #4 rst = 0;
endmodule
