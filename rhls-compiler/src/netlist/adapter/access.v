// One access of the control bus. It takes STEPS cycles, in which what it addresses may drive `answer`. A step is
// repeated while it `waits`.
module rhls__access #(parameter ADDRESS = 6, STEPS = 1) (
  input wire clk, rst,
  input wire starts, is_write, waits,
  input wire [ADDRESS-3:0] word,
  input wire [31:0] write_data,
  input wire [3:0] strobe,
  output wire ends,
  output reg [31:0] read_data = 0,
  // `reads` and `writes` are high in the first step. `step` has one bit for each.
  output wire reads, writes,
  output reg writing = 0,
  output reg [4:0] step = 0,
  output reg [31:0] index = 0,
  output reg [31:0] data,
  output reg [3:0] mask,
  input wire [31:0] answer
);
  assign reads = step[0] && !writing;
  assign writes = step[0] && writing;
  assign ends = step[STEPS-1];

  always @(posedge clk) begin
    if (!waits) step <= ends ? 5'b0 : {step[3:0], starts};
    if (starts) {writing, index, data, mask} <= {is_write, {(34 - ADDRESS){1'b0}}, word, write_data, strobe};
    read_data <= starts ? 32'b0 : read_data | answer;
    if (rst) step <= 0;
  end
endmodule
