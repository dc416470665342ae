// A value that the control bus writes, in the words from FIRST on.
module rhls__input_register #(parameter FIRST = 4, WORDS = 1) (
  input wire clk, rst,
  input wire reads, writes,
  input wire [31:0] index, data,
  input wire [3:0] mask,
  output reg [31:0] answer,
  output reg [32*WORDS-1:0] value = 0
);
  integer shown, part;
  always @* begin
    answer = 0;
    for (shown = 0; shown < WORDS; shown = shown + 1) if (reads && index == FIRST + shown) answer = value[32*shown +: 32];
  end

  always @(posedge clk) begin
    for (part = 0; part < 4 * WORDS; part = part + 1)
      if (writes && index == FIRST + part / 4 && mask[part % 4]) value[8*part +: 8] <= data[8*(part % 4) +: 8];
    if (rst) value <= 0;
  end
endmodule
