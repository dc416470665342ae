// Carries out the transfers of CLIENTS ports as classic Wishbone cycles, addressed in words.
module rhls__wishbone_master #(parameter ADDRESS = 32, BEAT = 4, CLIENTS = 1, ID = 1) (
  input wire clk, rst,
  output wire fault,
  input wire [CLIENTS-1:0] asks,
  output wire [CLIENTS-1:0] granted, arrives, confirmed,
  input wire [CLIENTS*(ADDRESS+9*BEAT+1)-1:0] transfer,
  output reg cyc = 0,
  output reg we = 0,
  output wire stb,
  output wire [ADDRESS-$clog2(BEAT)-1:0] adr,
  output reg [BEAT-1:0] sel = 0,
  output reg [8*BEAT-1:0] dat_w = 0,
  input wire [8*BEAT-1:0] dat_r,
  input wire ack, err
);
  localparam WIDTH = ADDRESS + 9 * BEAT + 1;
  reg [ADDRESS-1:0] address = 0;
  // After 16 transfers in a row the bus is let go for a cycle, so that other masters get their turn.
  reg [3:0] in_a_row = 0;
  wire [ID-1:0] winner, owner;
  wire [WIDTH-1:0] next;
  wire ends = cyc && (ack || err);

  assign {stb, adr, fault} = {cyc, address[ADDRESS-1:$clog2(BEAT)], cyc && err};
  rhls__arbiter #(CLIENTS, ID) turns (clk, rst, asks, !cyc || ends && ~&in_a_row, winner, granted, owner);
  rhls__choice #(CLIENTS, ID, WIDTH) of_winner (transfer, winner, next);

  genvar client;
  generate for (client = 0; client < CLIENTS; client = client + 1) begin : route
    assign arrives[client] = ends && !err && !we && owner == client;
    assign confirmed[client] = ends && !err && we && owner == client;
  end endgenerate

  always @(posedge clk) begin
    cyc <= |granted || cyc && !ends;
    in_a_row <= cyc ? in_a_row + {3'b0, ends} : 4'b0;
    if (|granted) {we, address, sel, dat_w} <= next;
    if (rst) cyc <= 0;
  end
endmodule
