// The memory for slices, which the link and the kernels take turns on. The lowest client that asks comes first.
module rhls__memory #(parameter WORDS = 1024, CLIENTS = 1) (
  input wire clk, rst,
  input wire [CLIENTS-1:0] asks, writes, strays,
  input wire [30*CLIENTS-1:0] addresses,
  input wire [4*CLIENTS-1:0] selects,
  input wire [32*CLIENTS-1:0] write_data,
  output reg [CLIENTS-1:0] ends = 0,
  output reg fails,
  output reg [31:0] read_data
);
  localparam BITS = $clog2(WORDS);
  MEMORY_STYLE reg [31:0] words [0:WORDS-1];
  reg [CLIENTS-1:0] winner = 0;
  reg is_write;
  reg [BITS-1:0] address;
  reg [3:0] bytes;
  reg [31:0] word;

  integer client, lane;
  always @(posedge clk) begin
    {winner, ends} <= {{CLIENTS{1'b0}}, winner};
    for (client = CLIENTS - 1; client >= 0; client = client - 1) if (asks[client] && winner == 0 && ends == 0) begin
      winner <= 1 << client;
      {is_write, address} <= {writes[client], addresses[30*client +: BITS]};
      {bytes, word} <= {selects[4*client +: 4], write_data[32*client +: 32]};
      fails <= strays[client] || addresses[30*client +: 30] >= WORDS;
    end
    if (rst) {winner, ends} <= 0;
  end

  always @(posedge clk) if (winner != 0 && !fails) begin
    for (lane = 0; lane < 4; lane = lane + 1) if (is_write && bytes[lane]) words[address][8*lane +: 8] <= word[8*lane +: 8];
    if (!is_write) read_data <= words[address];
  end
endmodule
