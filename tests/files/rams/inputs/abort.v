// Calls `aborted` twice on its control bus, aborts a third call halfway, and calls it again.
module bench;
  localparam CONTROL = 0, RESULT = 'h10, X = 'h20, START = 1, DONE = 2, ABORT = 1 << 10;
  reg clk = 0, rst_n = 0, awvalid = 0, wvalid = 0, arvalid = 0;
  reg [5:0] address;
  reg [31:0] data, first, second;
  wire awready, wready, arready, bvalid, rvalid;
  wire [31:0] rdata;
  aborted kernel (
      .ap_clk(clk), .ap_rst_n(rst_n),
      .s_axi_control_AWVALID(awvalid), .s_axi_control_AWREADY(awready), .s_axi_control_AWADDR(address),
      .s_axi_control_WVALID(wvalid), .s_axi_control_WREADY(wready), .s_axi_control_WDATA(data), .s_axi_control_WSTRB(4'hf),
      .s_axi_control_BVALID(bvalid), .s_axi_control_BREADY(1'b1),
      .s_axi_control_ARVALID(arvalid), .s_axi_control_ARREADY(arready), .s_axi_control_ARADDR(address),
      .s_axi_control_RVALID(rvalid), .s_axi_control_RREADY(1'b1), .s_axi_control_RDATA(rdata));
  always #5 clk = ~clk;
  always @(posedge clk) begin
    if (awvalid && awready) awvalid <= 0;
    if (wvalid && wready) wvalid <= 0;
    if (arvalid && arready) arvalid <= 0;
  end

  task write(input [5:0] to, input [31:0] value);
    begin
      {address, data, awvalid, wvalid} <= {to, value, 2'b11};
      @(posedge clk) while (!bvalid) @(posedge clk);
    end
  endtask

  task read(input [5:0] from);
    begin
      {address, arvalid} <= {from, 1'b1};
      @(posedge clk) while (!rvalid) @(posedge clk);
      data = rdata;
    end
  endtask

  task finish;
    begin
      read(CONTROL);
      while (!(data & DONE)) read(CONTROL);
      read(RESULT);
    end
  endtask

  task call;
    begin
      write(X, 200);
      write(CONTROL, START);
      finish;
    end
  endtask

  initial begin
    @(posedge clk) rst_n <= 1;
    @(posedge clk) call;
    first = data;
    call;
    second = data;
    write(CONTROL, START);
    repeat (100) @(posedge clk);
    write(CONTROL, ABORT);
    finish;
    call;
    $display("first %0d, second %0d, after the abort %0d", first, second, data);
    $finish;
  end
endmodule
