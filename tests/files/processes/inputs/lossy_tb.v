// The output takes nothing at first. The input must still flow, and each value must come out or be reported as dropped.
module bench;
  reg clk = 0, rst = 1, is_open = 0;
  reg [31:0] sent = 0, passed = 0, lost = 0, sum = 0;
  wire reads, passes, drops;
  wire [31:0] out, dropped;
  always #1 clk = !clk;

  lossy kernel (
    .ap_clk(clk), .ap_rst(rst), .ap_start(1'b1),
    .in_dout(sent), .in_empty_n(sent < 100), .in_read(reads),
    .out_din(out), .out_full_n(is_open), .out_write(passes),
    .dropped_din(dropped), .dropped_full_n(1'b1), .dropped_write(drops)
  );

  always @(posedge clk) if (!rst) begin
    sent <= sent + reads;
    passed <= passed + passes;
    lost <= lost + drops;
    sum <= sum + (passes ? out : 0) + (drops ? dropped : 0);
  end

  initial begin
    #4 rst = 0;
    #300 if (sent != 100) $display("the input has stopped at %0d", sent);
    else begin
      is_open = 1;
      #100 if (passed >= 2 && lost > 80 && passed + lost == 100 && sum == 4950) $display("passed");
    end
    $finish;
  end
endmodule
