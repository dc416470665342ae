// Answers the core's reads of an array from a stream of its elements, each PARTS words long. An element is taken only
// when it or a later one is read. The last 2**BITS words are kept; a read further back is a fault. So is any
// read of a kept word if the reads are VOLATILE, since it would be stale.
module rhls__source #(parameter ADDRESS = 32, WORD = 4, PARTS = 1, BITS = 4, parameter [0:0] VOLATILE = 0) (
  input wire clk, rst, finishing, halted, ends,
  output wire idle, fault,
  input wire request_valid,
  output wire request_ready,
  input wire [ADDRESS-1:0] request_address,
  output reg read_valid = 0,
  output reg [8*WORD-1:0] read_data,
  input wire valid,
  output wire ready,
  input wire [8*WORD*PARTS-1:0] data
);
  localparam LOW = $clog2(WORD), LAST = PARTS - 1;
  reg [8*WORD-1:0] words [0:(1 << BITS) - 1];
  reg [ADDRESS-1:LOW] count = 0;
  reg [11:0] part = 0;
  wire asks;
  wire [ADDRESS-1:LOW] index;
  wire [ADDRESS-LOW-1:0] back = count + ~index;
  wire [8*WORD-1:0] newest = data[8*WORD*part +: 8*WORD];
  wire is_old = index < count, is_last = PARTS == 1 || part == LAST[11:0];
  wire wants = asks && !is_old && !halted || finishing && part != 0;
  wire answers = asks && (is_old ? !fault : valid && index == count && !halted);

  rhls__slice #(ADDRESS - LOW) requests (
    clk, rst || halted, request_valid, request_ready, request_address[ADDRESS-1:LOW], asks, answers, index);
  assign fault = asks && (is_old ? VOLATILE || back >> BITS != 0 : index[ADDRESS-1]);
  assign {ready, idle} = {wants && is_last && !fault, part == 0};

  always @(posedge clk) if (wants && valid) words[count[LOW +: BITS]] <= newest;
  always @(posedge clk) begin
    if (wants && valid && !fault) {count, part} <= {count + 1'b1, is_last ? 12'b0 : part + 1'b1};
    {read_valid, read_data} <= {answers, is_old ? words[index[LOW +: BITS]] : newest};
    if (ends) count <= 0;
    if (rst) {count, part, read_valid} <= 0;
  end
endmodule
