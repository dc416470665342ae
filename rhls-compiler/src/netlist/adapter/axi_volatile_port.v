// Takes the requests of a memory port that may lead to a device's registers. Each becomes a transfer of its own, no
// wider than its bytes need, and the next is taken only after the response.
module rhls__axi_volatile_port #(parameter ADDRESS = 32, WORD = 4, BEAT = 4) (
  input wire clk, rst, halted,
  output wire idle,
  input wire request_valid, write,
  output wire request_ready, read_valid, write_done,
  input wire [ADDRESS-1:0] request_address,
  input wire [WORD-1:0] strobe,
  input wire [8*WORD-1:0] write_data,
  output reg [8*WORD-1:0] read_data,
  output wire read_asks, read_room, write_asks,
  input wire read_granted, arrives, is_last, write_granted, beat_taken, confirmed,
  output wire [ADDRESS+11:0] read_burst, write_burst,
  input wire [8*BEAT-1:0] read_beat,
  output wire [9*BEAT-1:0] write_beat
);
  reg busy = 0, asks = 0, is_write = 0, has_read = 0, has_written = 0;
  reg [ADDRESS-1:0] address;
  reg [WORD-1:0] bytes;
  reg [8*WORD-1:0] word;
  wire [BEAT-1:0] selects;
  wire [31:0] lane = {{(32 - $clog2(BEAT)){1'b0}}, address[$clog2(BEAT)-1:0]} / WORD;

  // The transfer is the smallest aligned block of 2**size bytes that has the first and the last of `bytes`.
  reg [6:0] first, last;
  reg [2:0] size;
  integer at;
  always @* begin
    {first, last, size} = 0;
    for (at = WORD - 1; at >= 0; at = at - 1) if (bytes[at]) first = at[6:0];
    for (at = 0; at < WORD; at = at + 1) if (bytes[at]) last = at[6:0];
    for (at = 0; at < 7; at = at + 1) if (first[at] != last[at]) size = at[2:0] + 1'b1;
  end
  wire [6:0] block = first >> size << size;

  assign {idle, request_ready, read_room} = {!busy, !busy, 1'b1};
  assign {read_asks, write_asks} = {asks && !is_write, asks && is_write};
  assign read_burst = {1'b1, size, address[ADDRESS-1:7], address[6:0] | block, 8'b0};
  assign write_burst = read_burst;
  assign write_beat = {selects, {(BEAT / WORD){word}}};
  // An error response halts the call in time for the core not to see it as an answer.
  assign {read_valid, write_done} = halted ? 2'b0 : {has_read, has_written};

  genvar each;
  generate for (each = 0; each < BEAT; each = each + 1) begin : select
    assign selects[each] = bytes[each % WORD] && lane == each / WORD;
  end endgenerate

  always @(posedge clk) begin
    if (!busy) {is_write, address, bytes, word} <= {write, request_address, strobe, write_data};
    busy <= busy ? !arrives && !confirmed : request_valid;
    asks <= busy ? asks && !read_granted && !write_granted : request_valid;
    {has_read, has_written} <= {arrives, confirmed};
    read_data <= read_beat[8*WORD*lane +: 8*WORD];
    if (rst) {busy, asks, has_read, has_written} <= 0;
  end
endmodule
