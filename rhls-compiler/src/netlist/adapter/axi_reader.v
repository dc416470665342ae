// Gathers reads of neighbouring words into bursts, and hands the words out in order. A burst waits at most GATHER
// cycles for more, has at most BURST beats, and stays within 4 KiB. No beat is read that the core has not asked for.
module rhls__axi_reader #(
  parameter ADDRESS = 32, WORD = 4, BEAT = 4, BURST = 16, GATHER = 15, OUTSTANDING = 16, WORD_BITS = 5, BEAT_BITS = 1
) (
  input wire clk, rst,
  input wire push, same_beat, next_beat,
  input wire [ADDRESS-1:0] address,
  output wire room, idle, answers,
  output reg read_valid = 0,
  output wire [8*WORD-1:0] read_data,
  output wire burst_valid,
  input wire burst_taken,
  output wire [ADDRESS+7:0] burst,
  input wire arrives, is_last,
  input wire [8*BEAT-1:0] beat,
  output wire beat_room
);
  localparam LOW = $clog2(BEAT), MOST = BURST - 1, COUNTED = $clog2(OUTSTANDING + 1);
  reg open = 0;
  reg [ADDRESS-1:LOW] first;
  reg [7:0] length, age;
  // These follow from `length` and `age`, but much depends on them.
  reg is_longest, is_due;
  reg [COUNTED-1:0] in_flight = 0;
  wire burst_room, lane_room, has_burst, has_lane, has_beat, is_fresh;
  wire [LOW-1:0] lane;
  wire [8*BEAT-1:0] oldest;

  wire repeats = open && !is_due && same_beat;
  wire follows = open && !is_due && next_beat && !is_longest;
  wire opens = push && !repeats && !follows;
  wire closes = open && (opens || is_due && burst_room);
  wire ends = arrives && is_last;

  assign room = burst_room && lane_room;
  assign idle = !has_lane;
  assign answers = has_lane && (has_beat || !is_fresh);
  assign burst_valid = has_burst && in_flight != OUTSTANDING[COUNTED-1:0];

  rhls__slice #(ADDRESS - LOW + 8) bursts (
    clk, rst, closes, burst_room, {first, length}, has_burst, burst_taken, {burst[ADDRESS+7:LOW+8], burst[7:0]});
  assign burst[LOW+7:8] = 0;
  rhls__fifo #(LOW + 1, WORD_BITS) lanes (
    clk, rst, push, {!repeats, address[LOW-1:0]}, lane_room, answers, {is_fresh, lane}, has_lane);
  rhls__fifo #(8 * BEAT, BEAT_BITS) beats (clk, rst, arrives, beat, beat_room, answers && is_fresh, oldest, has_beat);

  reg [8*BEAT-1:0] held;
  reg [31:0] held_lane;
  assign read_data = held[8*WORD*(held_lane / WORD) +: 8*WORD];

  always @(posedge clk) begin
    open <= opens || open && !closes;
    if (!is_due) {is_due, age} <= {age == GATHER[7:0] - 1'b1, age + 1'b1};
    if (push && follows) {is_longest, length} <= {length == MOST[7:0] - 1'b1, length + 1'b1};
    if (opens) {first, is_longest, is_due, length, age} <= {address[ADDRESS-1:LOW], BURST == 1, GATHER == 0, 16'b0};
    if (burst_taken != ends) in_flight <= ends ? in_flight - 1'b1 : in_flight + 1'b1;
    read_valid <= answers;
    if (answers) held_lane <= {{(32 - LOW){1'b0}}, lane};
    if (answers && is_fresh) held <= oldest;
    if (rst) {open, in_flight, read_valid} <= 0;
  end
endmodule
