// Puts the words of one of the core's memory ports in their lanes of a Wishbone bus.
module rhls__wishbone_port #(parameter ADDRESS = 32, WORD = 4, BEAT = 4) (
  input wire clk, rst,
  output wire idle,
  input wire request_valid, write,
  output wire request_ready,
  input wire [ADDRESS-1:0] request_address,
  input wire [WORD-1:0] strobe,
  input wire [8*WORD-1:0] write_data,
  output reg [8*WORD-1:0] read_data,
  output reg read_valid = 0,
  output reg write_done = 0,
  output wire asks,
  input wire granted, arrives, confirmed,
  // Whether it writes, the address, the byte selects and the data.
  output wire [ADDRESS+9*BEAT:0] transfer,
  input wire [8*BEAT-1:0] read_beat
);
  wire is_write;
  wire [ADDRESS-1:0] address;
  wire [WORD-1:0] bytes;
  wire [8*WORD-1:0] word;
  wire [BEAT-1:0] selects;
  wire [31:0] lane = {{(32 - $clog2(BEAT)){1'b0}}, address[$clog2(BEAT)-1:0]} / WORD;
  reg [31:0] read_lane;

  rhls__slice #(ADDRESS + 9 * WORD + 1) requests (
    clk, rst, request_valid, request_ready, {write, request_address, strobe, write_data},
    asks, granted, {is_write, address, bytes, word});
  assign idle = !asks;
  assign transfer = {is_write, address, selects, {(BEAT / WORD){is_write ? word : {(8 * WORD){1'b0}}}}};

  genvar each;
  generate for (each = 0; each < BEAT; each = each + 1) begin : select
    assign selects[each] = bytes[each % WORD] && lane == each / WORD;
  end endgenerate

  always @(posedge clk) begin
    if (granted) read_lane <= lane;
    read_data <= read_beat[8*WORD*read_lane +: 8*WORD];
    {read_valid, write_done} <= rst ? 2'b0 : {arrives, confirmed};
  end
endmodule
