// A value that the control bus writes, in the words from FIRST on. A call sees it as it was when the call began, unless
// it is LIVE. The core's own stores then change it too.
module rhls__input_register #(parameter FIRST = 4, WORDS = 1, parameter [0:0] LIVE = 0) (
  input wire clk, rst,
  input wire reads, writes,
  input wire [31:0] index, data,
  input wire [3:0] mask,
  output reg [31:0] answer,
  input wire begins, running, stores,
  input wire [32*WORDS-1:0] stored,
  output wire [32*WORDS-1:0] value
);
  reg [32*WORDS-1:0] newest = 0, held = 0;

  assign value = LIVE ? newest : held;

  integer shown, part;
  always @* begin
    answer = 0;
    for (shown = 0; shown < WORDS; shown = shown + 1) if (reads && index == FIRST + shown) answer = newest[32*shown +: 32];
  end

  always @(posedge clk) begin
    if (stores) newest <= stored;
    for (part = 0; part < 4 * WORDS; part = part + 1)
      if (writes && index == FIRST + part / 4 && mask[part % 4]) newest[8*part +: 8] <= data[8*(part % 4) +: 8];
    if (!begins && !running) held <= newest;
    if (rst) {newest, held} <= 0;
  end
endmodule
