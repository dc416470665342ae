// AXI4-Lite, one access at a time. Reads and writes take turns when both wait.
module rhls__axi_slave #(parameter ADDRESS = 6) (
  input wire clk, rst,
  input wire AWVALID, WVALID, BREADY, ARVALID, RREADY,
  input wire [ADDRESS-1:0] AWADDR, ARADDR,
  input wire [31:0] WDATA,
  input wire [3:0] WSTRB,
  output reg AWREADY = 0,
  output reg ARREADY = 0,
  output reg BVALID = 0,
  output reg RVALID = 0,
  output wire WREADY,
  output wire [1:0] BRESP, RRESP,
  output wire [31:0] RDATA,
  output wire starts, is_write,
  output wire [ADDRESS-3:0] word,
  output wire [31:0] write_data,
  output wire [3:0] strobe,
  input wire ends, writing,
  input wire [31:0] read_data
);
  reg busy = 0;
  wire takes_write = !busy && AWVALID && WVALID && !(ARVALID && writing);
  wire takes_read = !busy && ARVALID && !takes_write;

  assign {WREADY, is_write, starts} = {AWREADY, AWREADY, AWREADY || ARREADY};
  assign word = AWREADY ? AWADDR[ADDRESS-1:2] : ARADDR[ADDRESS-1:2];
  assign {write_data, strobe, RDATA, BRESP, RRESP} = {WDATA, WSTRB, read_data, 4'b0};

  always @(posedge clk) begin
    {AWREADY, ARREADY} <= {takes_write, takes_read};
    BVALID <= ends && writing || BVALID && !BREADY;
    RVALID <= ends && !writing || RVALID && !RREADY;
    busy <= takes_write || takes_read || busy && !(BVALID && BREADY) && !(RVALID && RREADY);
    if (rst) {AWREADY, ARREADY, BVALID, RVALID, busy} <= 0;
  end
endmodule
