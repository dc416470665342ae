// Turns the core's writes of an array into a stream of its elements, each PARTS words long. Writes may come in any order
// within 2**BITS words. A write of what has been sent is a fault, and so is an element that is left out.
module rhls__sink #(parameter ADDRESS = 32, WORD = 4, PARTS = 1, BITS = 4) (
  input wire clk, rst, finishing, halted, ends,
  output wire idle, fault,
  input wire request_valid,
  output wire request_ready,
  input wire [ADDRESS-1:0] request_address,
  input wire [WORD-1:0] strobe,
  input wire [8*WORD-1:0] write_data,
  output reg write_done = 0,
  output reg valid = 0,
  input wire ready,
  output reg [8*WORD*PARTS-1:0] data
);
  localparam LOW = $clog2(WORD), LAST = PARTS - 1, SLOTS = 1 << BITS;
  reg [ADDRESS-1:LOW] count = 0;
  reg [11:0] part = 0;
  reg is_touched = 0;
  wire asks;
  wire [ADDRESS-1:LOW] index;
  wire [WORD-1:0] bytes, filled, any_filled;
  wire [8*WORD-1:0] word, oldest;
  wire [ADDRESS-LOW-1:0] ahead = index - count;
  wire [BITS-1:0] head = count[LOW +: BITS], slot = index[LOW +: BITS];
  wire fits = ahead >> BITS == 0, is_late = ahead[ADDRESS-LOW-1], is_last = PARTS == 1 || part == LAST[11:0];
  wire holds = |any_filled || part != 0;
  // A word with padding is never full, and leaves when its place is needed.
  wire sends = (&filled || asks && !fits && !is_late || finishing && holds) && (!valid || ready) && !halted;
  wire is_missing = is_last && !is_touched && filled == 0;
  wire stores = asks && fits && !(slot == head && &filled);

  rhls__slice #(ADDRESS - LOW + 9 * WORD) requests (
    clk, rst || halted, request_valid, request_ready, {request_address[ADDRESS-1:LOW], strobe, write_data},
    asks, stores, {index, bytes, word});
  assign fault = asks && is_late || sends && is_missing;
  assign idle = !holds && !valid;

  genvar lane;
  generate for (lane = 0; lane < WORD; lane = lane + 1) begin : lanes
    reg [7:0] values [0:SLOTS-1];
    reg [SLOTS-1:0] has = 0;
    assign {filled[lane], any_filled[lane]} = {has[head], |has};
    assign oldest[8*lane +: 8] = has[head] ? values[head] : 8'b0;
    always @(posedge clk) if (stores && bytes[lane]) values[slot] <= word[8*lane +: 8];
    always @(posedge clk) begin
      if (sends) has[head] <= 0;
      if (stores && bytes[lane]) has[slot] <= 1;
      if (rst || halted) has <= 0;
    end
  end endgenerate

  always @(posedge clk) begin
    if (sends) begin
      data[8*WORD*part +: 8*WORD] <= oldest;
      {count, part} <= {count + 1'b1, is_last ? 12'b0 : part + 1'b1};
      is_touched <= !is_last && (is_touched || filled != 0);
    end
    valid <= sends && is_last && !is_missing || valid && !ready;
    write_done <= stores;
    if (ends) count <= 0;
    if (rst || halted) {count, part, is_touched, valid, write_done} <= 0;
  end
endmodule
