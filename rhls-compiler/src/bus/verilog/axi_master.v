// Puts the bursts of CLIENTS ports on one AXI4 bus. Each port has an ID of its own.
module rhls__axi_master #(parameter ADDRESS = 32, BEAT = 4, CLIENTS = 1, ID = 1) (
  input wire clk, rst,
  output wire fault,
  input wire [CLIENTS-1:0] read_asks, read_room, write_asks,
  output wire [CLIENTS-1:0] read_granted, arrives, write_granted, beat_taken, confirmed,
  input wire [CLIENTS*(ADDRESS+8)-1:0] read_burst, write_burst,
  input wire [CLIENTS*(9*BEAT+1)-1:0] write_beat,
  output reg AWVALID = 0,
  output reg WVALID = 0,
  output reg ARVALID = 0,
  input wire AWREADY, WREADY, ARREADY, BVALID, RVALID, RLAST, BUSER, RUSER,
  output reg [ADDRESS-1:0] AWADDR = 0,
  output reg [ADDRESS-1:0] ARADDR = 0,
  output reg [7:0] AWLEN = 0,
  output reg [7:0] ARLEN = 0,
  output wire [ID-1:0] AWID, WID, ARID,
  output wire [2:0] AWSIZE, ARSIZE, AWPROT, ARPROT,
  output wire [1:0] AWBURST, ARBURST,
  output wire [3:0] AWCACHE, ARCACHE, AWQOS, ARQOS, AWREGION, ARREGION,
  output wire AWLOCK, ARLOCK, AWUSER, ARUSER, WUSER, WLAST, BREADY, RREADY,
  output wire [8*BEAT-1:0] WDATA,
  output wire [BEAT-1:0] WSTRB,
  input wire [ID-1:0] BID, RID,
  input wire [1:0] BRESP, RRESP,
  input wire [8*BEAT-1:0] RDATA
);
  localparam SIZE = $clog2(BEAT);
  wire [ID-1:0] reader, writer;
  wire sends = WVALID && WREADY, receives = RVALID && RREADY;

  // Incrementing bursts to normal memory that may be buffered.
  assign {AWSIZE, AWBURST, AWCACHE} = {SIZE[2:0], 2'b01, 4'b0011};
  assign {ARSIZE, ARBURST, ARCACHE} = {SIZE[2:0], 2'b01, 4'b0011};
  assign {AWPROT, AWQOS, AWREGION, AWLOCK, AWUSER, ARPROT, ARQOS, ARREGION, ARLOCK, ARUSER, WUSER} = 0;
  assign {WID, BREADY, RREADY} = {AWID, 1'b1, &read_room};
  assign {WLAST, WSTRB, WDATA} = write_beat[(9*BEAT+1)*AWID +: 9*BEAT+1];
  assign fault = receives && RRESP[1] || BVALID && BRESP[1];

  rhls__arbiter #(CLIENTS, ID) reads (clk, rst, read_asks, !ARVALID || ARREADY, reader, read_granted, ARID);
  rhls__arbiter #(CLIENTS, ID) writes (
    clk, rst, write_asks, (!AWVALID || AWREADY) && (!WVALID || WREADY && WLAST), writer, write_granted, AWID);

  genvar client;
  generate for (client = 0; client < CLIENTS; client = client + 1) begin : route
    assign arrives[client] = receives && (CLIENTS == 1 || RID == client);
    assign confirmed[client] = BVALID && (CLIENTS == 1 || BID == client);
    assign beat_taken[client] = sends && AWID == client;
  end endgenerate

  always @(posedge clk) begin
    ARVALID <= |read_granted || ARVALID && !ARREADY;
    AWVALID <= |write_granted || AWVALID && !AWREADY;
    WVALID <= |write_granted || WVALID && !(WREADY && WLAST);
    if (|read_granted) {ARADDR, ARLEN} <= read_burst[(ADDRESS+8)*reader +: ADDRESS+8];
    if (|write_granted) {AWADDR, AWLEN} <= write_burst[(ADDRESS+8)*writer +: ADDRESS+8];
    if (rst) {ARVALID, AWVALID, WVALID} <= 0;
  end
endmodule
