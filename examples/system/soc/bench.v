// Runs the system, prints what it sends, and fails unless its verdict is success.
module bench;
  reg clock = 0;
  wire serial;
  wire [1:0] verdict;
  always #1 clock = !clock;
  system #(.CYCLES_A_BIT(1)) board (clock, serial, verdict);

  reg [8:0] received = 0;
  integer cycles = 0;
  always @(posedge clock) begin
    cycles <= cycles + 1;
    if (received[0]) $write("%c", received[8:1]);
    received <= received[0] ? 9'b0 : received == 0 ? {!serial, 8'b0} : {serial, received[8:1]};
    if (verdict == 1) $finish;
    if (verdict == 2 || cycles == 10_000_000) $fatal(1, "the firmware failed");
  end
endmodule
