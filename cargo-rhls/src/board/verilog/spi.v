// The device's side of SPI in mode 0, whose clock is at most an eighth of `clk`. It sends flags while it has nothing else.
module rhls__spi (
  input wire clk, rst, sck, mosi, cs_n,
  output wire miso,
  output reg arrives = 0,
  output reg [7:0] received,
  input wire offers,
  input wire [7:0] offered,
  output wire takes
);
  localparam FLAG = 8'h7e;
  reg [2:0] clock = 0;
  reg [1:0] data, selected = 0;
  reg [2:0] count = 0;
  reg [7:0] outgoing;
  wire rises = selected[1] && clock[1] && !clock[2], ends = rises && count == 7;

  assign {miso, takes} = {outgoing[7], offers && ends};

  always @(posedge clk) begin
    {clock, data, selected} <= {clock[1:0], sck, data[0], mosi, selected[0], !cs_n};
    arrives <= ends;
    // The host has just sampled a bit, so the next can follow at once. A byte that is loaded waits for the next transfer.
    if (rises) {received, count} <= {received[6:0], data[1], count + 1'b1};
    if (rises) outgoing <= !ends ? {outgoing[6:0], 1'b0} : offers ? offered : FLAG;
    if (!selected[1]) count <= 0;
    if (rst) outgoing <= FLAG;
  end
endmodule
