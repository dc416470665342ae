// The clock, the reset and a master for `s_axi_control`. Connect a kernel with `CONTROL_BUS.
`define CONTROL_BUS .ap_clk(clk), .ap_rst_n(rst_n), \
  .s_axi_control_AWVALID(writes), .s_axi_control_WVALID(writes), .s_axi_control_AWREADY(write_taken), \
  .s_axi_control_AWADDR(address), .s_axi_control_WDATA(write_data), .s_axi_control_WSTRB(4'hf), \
  .s_axi_control_BVALID(written), .s_axi_control_BREADY(1'b1), .s_axi_control_ARVALID(reads), \
  .s_axi_control_ARREADY(read_taken), .s_axi_control_ARADDR(address), .s_axi_control_RVALID(answered), \
  .s_axi_control_RDATA(read_data), .s_axi_control_RREADY(1'b1)

reg clk = 0, rst_n = 0, writes = 0, reads = 0;
reg [31:0] address = 0, write_data = 0;
wire write_taken, read_taken, written, answered;
wire [31:0] read_data;

always #5 clk = !clk;
initial #22 rst_n = 1;
initial #200000 $fatal(1, "timed out");

task write(input [31:0] at, input [31:0] value); begin
  wait (rst_n) @(negedge clk) {writes, address, write_data} = {1'b1, at, value};
  while (!write_taken) @(negedge clk);
  @(negedge clk) writes = 0;
  while (!written) @(negedge clk);
end endtask

task check(input [31:0] at, input [31:0] value); begin
  wait (rst_n) @(negedge clk) {reads, address} = {1'b1, at};
  while (!read_taken) @(negedge clk);
  @(negedge clk) reads = 0;
  while (!answered) @(negedge clk);
  if (read_data !== value) $fatal(1, "address %h has %0d, not %0d", at, read_data, value);
end endtask
