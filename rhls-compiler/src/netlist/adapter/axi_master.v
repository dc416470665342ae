// Puts the bursts of CLIENTS ports on one AXI4 bus. Each port has an ID of its own.
// A burst is whether it may go to a device, its AxSIZE, its address and its AxLEN.
module rhls__axi_master #(parameter ADDRESS = 32, BEAT = 4, CLIENTS = 1, ID = 1) (
  input wire clk, rst,
  output wire fault,
  input wire [CLIENTS-1:0] read_asks, read_room, write_asks,
  output wire [CLIENTS-1:0] read_granted, arrives, write_granted, beat_taken, confirmed,
  input wire [CLIENTS*(ADDRESS+12)-1:0] read_burst, write_burst,
  input wire [CLIENTS*9*BEAT-1:0] write_beat,
  output reg AWVALID = 0,
  output reg WVALID = 0,
  output reg WLAST = 0,
  output reg ARVALID = 0,
  input wire AWREADY, WREADY, ARREADY, BVALID, RVALID, RLAST, BUSER, RUSER,
  output reg [ADDRESS-1:0] AWADDR = 0,
  output reg [ADDRESS-1:0] ARADDR = 0,
  output reg [7:0] AWLEN = 0,
  output reg [7:0] ARLEN = 0,
  output wire [ID-1:0] AWID, WID, ARID,
  output reg [2:0] AWSIZE = 0,
  output reg [2:0] ARSIZE = 0,
  output wire [2:0] AWPROT, ARPROT,
  output wire [1:0] AWBURST, ARBURST,
  output wire [3:0] AWCACHE, ARCACHE, AWQOS, ARQOS, AWREGION, ARREGION,
  output wire AWLOCK, ARLOCK, AWUSER, ARUSER, WUSER, BREADY, RREADY,
  output wire [8*BEAT-1:0] WDATA,
  output wire [BEAT-1:0] WSTRB,
  input wire [ID-1:0] BID, RID,
  input wire [1:0] BRESP, RRESP,
  input wire [8*BEAT-1:0] RDATA
);
  reg reads_device = 0, writes_device = 0;
  reg [7:0] beats_to_follow;
  wire [ID-1:0] reader, writer;
  wire [ADDRESS+11:0] next_read, next_write;
  wire sends = WVALID && WREADY, receives = RVALID && RREADY;

  // Bursts increment. None is bufferable, so a response comes from the memory itself and all masters see the write.
  // Those to a device are not modifiable either.
  assign {AWBURST, AWCACHE} = {2'b01, 2'b00, !writes_device, 1'b0};
  assign {ARBURST, ARCACHE} = {2'b01, 2'b00, !reads_device, 1'b0};
  assign {AWPROT, AWQOS, AWREGION, AWLOCK, AWUSER, ARPROT, ARQOS, ARREGION, ARLOCK, ARUSER, WUSER} = 0;
  assign {WID, BREADY, RREADY} = {AWID, 1'b1, &read_room};
  assign fault = receives && RRESP[1] || BVALID && BRESP[1];

  rhls__arbiter #(CLIENTS, ID) reads (clk, rst, read_asks, !ARVALID || ARREADY, reader, read_granted, ARID);
  rhls__arbiter #(CLIENTS, ID) writes (
    clk, rst, write_asks, (!AWVALID || AWREADY) && (!WVALID || WREADY && WLAST), writer, write_granted, AWID);
  rhls__choice #(CLIENTS, ID, ADDRESS + 12) of_reader (read_burst, reader, next_read);
  rhls__choice #(CLIENTS, ID, ADDRESS + 12) of_writer (write_burst, writer, next_write);
  rhls__choice #(CLIENTS, ID, 9 * BEAT) of_sender (write_beat, AWID, {WSTRB, WDATA});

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
    if (|read_granted) {reads_device, ARSIZE, ARADDR, ARLEN} <= next_read;
    if (sends) {WLAST, beats_to_follow} <= {beats_to_follow == 1, beats_to_follow - 1'b1};
    if (|write_granted) {WLAST, beats_to_follow} <= {next_write[7:0] == 0, next_write[7:0]};
    if (|write_granted) {writes_device, AWSIZE, AWADDR, AWLEN} <= next_write;
    if (rst) {ARVALID, AWVALID, WVALID} <= 0;
  end
endmodule
