// Gives `sum` a RAM that is addressed in bytes, one of latency 2 and one with a single port. With `GATED, the second
// register of the slow one moves only while it is enabled.
module bench;
  reg clk = 0, rst = 1, start = 0;
  reg [31:0] words[0:63], a_q, b_first, b_q, c_q;
  wire done, a_clk, a_en, b_ce, c_ce;
  wire [31:0] a_address, result;
  wire [5:0] b_address, c_address;
  integer i, expected = 0;
  sum kernel (
      .ap_clk(clk), .ap_rst(rst), .ap_start(start), .ap_done(done), .n(32'd50), .ap_return(result),
      .a_Clk_A(a_clk), .a_EN_A(a_en), .a_Addr_A(a_address), .a_Dout_A(a_q),
      .b_ce0(b_ce), .b_address0(b_address), .b_q0(b_q), .c_ce0(c_ce), .c_address0(c_address), .c_q0(c_q));
  always #5 clk = ~clk;

  always @(posedge a_clk) if (a_en) a_q <= words[a_address/4];
  always @(posedge clk) begin
    if (b_ce) b_first <= words[b_address] * 3;
    if (b_ce || !`GATED) b_q <= b_first;
    if (c_ce) c_q <= words[c_address] * 7;
    if (done) begin
      $display("got %0d, expected %0d", result, expected);
      $finish;
    end
  end

  initial begin
    for (i = 0; i < 64; i = i + 1) words[i] = i * i + 1;
    for (i = 0; i < 50; i = i + 1) expected = expected + words[i] * 11 + words[63-i] * 7;
    @(posedge clk) {rst, start} <= 2'b01;
  end
endmodule
