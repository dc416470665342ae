// A classic Wishbone slave, addressed in words.
module rhls__wishbone_slave #(parameter ADDRESS = 6) (
  input wire clk, rst,
  input wire cyc, stb, we,
  input wire [ADDRESS-3:0] adr,
  input wire [31:0] dat_w,
  input wire [3:0] sel,
  output wire ack, err,
  output wire [31:0] dat_r,
  output wire starts, is_write,
  output wire [ADDRESS-3:0] word,
  output wire [31:0] write_data,
  output wire [3:0] strobe,
  input wire ends, writing,
  input wire [31:0] read_data
);
  // A master may give a cycle up, and must then not get its answer in a later one.
  reg busy = 0, is_awaited = 0, answers = 0;
  wire asks = cyc && stb;

  assign starts = asks && !busy;
  assign {is_write, word, write_data, strobe} = {we, adr, dat_w, sel};
  assign {ack, err, dat_r} = {answers && is_awaited && asks, 1'b0, read_data};

  always @(posedge clk) begin
    busy <= starts || busy && !answers;
    is_awaited <= starts || is_awaited && asks;
    answers <= ends;
    if (rst) {busy, is_awaited, answers} <= 0;
  end
endmodule
