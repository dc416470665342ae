// Gathers writes of neighbouring words into bursts of at most BURST beats within 4 KiB. A burst is offered once all its
// data is here, so that it never holds the bus up. Waiting for more writes is worth it only while the bus is busy
// with an earlier burst, and then for 8 cycles at most, or until `hurry`. An idle bus waits for 16 beats at most.
// The core only ever waits for all its writes. So just the newest is left unanswered until all are confirmed, and the
// answers of a burst take no cycles after its response.
module rhls__axi_writer #(
  parameter ADDRESS = 32, WORD = 4, BEAT = 4, BURST = 16, OUTSTANDING = 16, parameter [0:0] HAS_NUMBERS = 1
) (
  input wire clk, rst,
  input wire push, same_beat, next_beat, hurry,
  input wire [ADDRESS-1:0] address,
  input wire [8*WORD-1:0] word,
  input wire [WORD-1:0] strobe,
  output wire room, idle,
  // How many writes have been pushed, and how many of them the memory has confirmed.
  output reg [11:0] issued = 0,
  output reg [11:0] retired = 0,
  // The core takes one answer in a cycle, and those of reads come first.
  input wire may_answer,
  output reg write_done = 0,
  output wire burst_valid,
  input wire burst_taken,
  output wire [ADDRESS+7:0] burst,
  input wire beat_taken,
  // The strobes and the data.
  output wire [9*BEAT-1:0] beat,
  input wire confirmed
);
  localparam LOW = $clog2(BEAT), MOST = BURST - 1, COUNTED = $clog2(OUTSTANDING + 1);
  reg open = 0;
  reg [ADDRESS-1:LOW] first;
  // So many writes are unconfirmed that their numbers would soon wrap around.
  reg is_crowded = 0;
  reg [7:0] length;
  reg [2:0] quiet;
  // These follow from `length` and `quiet`, but much depends on them.
  reg is_longest, is_long, is_quiet;
  reg [11:0] unanswered = 0;
  // The writes in the newest beat. Without a limit, a word that is written again and again would never leave.
  reg [LOW:0] merged;
  reg [COUNTED-1:0] in_flight = 0;
  reg [8*BEAT-1:0] data = 0;
  reg [BEAT-1:0] strobes;
  wire burst_room, beat_room, count_room, has_burst, has_beat, has_count;
  wire [11:0] count;

  wire has_room = burst_room && beat_room && count_room;
  wire repeats = open && same_beat && !merged[LOW];
  wire follows = open && next_beat && !is_longest && (BURST <= 16 || has_count || !is_long);
  wire opens = push && !repeats && !follows;
  wire closes = open && (push ? opens : (!has_count || hurry || is_crowded || is_quiet) && has_room);
  wire is_confirmed = !open && !has_count;
  wire answers = (|unanswered[11:1] || unanswered[0] && is_confirmed) && may_answer;

  assign room = has_room && !is_crowded;
  assign idle = is_confirmed && unanswered == 0;
  assign burst_valid = has_burst && in_flight != OUTSTANDING[COUNTED-1:0];

  rhls__slice #(ADDRESS - LOW + 8) bursts (
    clk, rst, closes, burst_room, {first, length}, has_burst, burst_taken, {burst[ADDRESS+7:LOW+8], burst[7:0]});
  assign burst[LOW+7:8] = 0;
  rhls__fifo #(9 * BEAT, $clog2(BURST) + 1) beats (
    clk, rst, closes || push && follows, {strobes, data}, beat_room, beat_taken, beat, has_beat);
  rhls__fifo #(12, $clog2(OUTSTANDING) + 1) counts (clk, rst, closes, issued, count_room, confirmed, count, has_count);

  genvar lane;
  generate for (lane = 0; lane < BEAT; lane = lane + 1) begin : lanes
    wire is_written = strobe[lane % WORD] && {{(32 - LOW){1'b0}}, address[LOW-1:0]} / WORD == lane / WORD;
    always @(posedge clk) if (push) begin
      strobes[lane] <= is_written || repeats && strobes[lane];
      if (is_written) data[8*lane +: 8] <= word[8*(lane % WORD) +: 8];
    end
  end endgenerate

  always @(posedge clk) begin
    open <= opens || open && !closes;
    if (!is_quiet) {is_quiet, quiet} <= {quiet == 6, quiet + 1'b1};
    if (push) {is_quiet, quiet, issued} <= {4'b0, issued + 1'b1};
    if (push) merged <= repeats ? merged + 1'b1 : {{LOW{1'b0}}, 1'b1};
    is_crowded <= HAS_NUMBERS && issued - retired >= 12'd2032;
    if (push && follows) {is_longest, is_long, length} <= {length == MOST[7:0] - 1'b1, length >= 14, length + 1'b1};
    if (opens) {first, is_longest, is_long, length} <= {address[ADDRESS-1:LOW], BURST == 1, 9'b0};
    if (burst_taken != confirmed) in_flight <= confirmed ? in_flight - 1'b1 : in_flight + 1'b1;
    if (confirmed) retired <= count;
    if (push != answers) unanswered <= unanswered + {{11{answers}}, 1'b1};
    write_done <= answers;
    if (rst) {open, is_crowded, in_flight, issued, retired, unanswered, write_done} <= 0;
  end
endmodule
