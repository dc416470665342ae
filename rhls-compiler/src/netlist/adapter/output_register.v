// A value that the control bus reads, in the words from FIRST on. The next word says whether the call has stored it.
module rhls__output_register #(parameter FIRST = 4, WORDS = 1) (
  input wire clk, rst,
  input wire reads,
  input wire [31:0] index,
  output reg [31:0] answer,
  input wire begins, stores,
  input wire [32*WORDS-1:0] value
);
  reg [32*WORDS-1:0] kept = 0;
  reg is_stored = 0;
  wire asks_flag = reads && index == FIRST + WORDS;

  integer shown;
  always @* begin
    answer = {31'b0, asks_flag && is_stored};
    for (shown = 0; shown < WORDS; shown = shown + 1) if (reads && index == FIRST + shown) answer = kept[32*shown +: 32];
  end

  always @(posedge clk) begin
    if (stores) kept <= value;
    is_stored <= stores || is_stored && !begins && !asks_flag;
    if (rst) is_stored <= 0;
  end
endmodule
