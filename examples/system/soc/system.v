// A PicoRV32, 32 KiB of RAM, a serial port and the kernel, on Wishbone.
//
//   0x0000_0000  RAM; the kernel's master has its second port
//   0x4000_0000  the kernel's registers
//   0x8000_0000  a byte to send; at 4, the verdict for the LEDs
module system #(parameter CYCLES_A_BIT = 25_000_000 / 115_200) (
  input wire clock,
  output wire serial,
  output reg [1:0] verdict = 0
);
  reg [3:0] age = 0;
  wire reset = ~&age;
  always @(posedge clock) if (reset) age <= age + 1'b1;

  wire [31:0] address, written, from_kernel;
  wire [3:0] select;
  wire cycle, strobe, writes, kernel_answers;
  reg [31:0] from_ram;
  reg answers = 0;
  wire asks = cycle && strobe && !answers;
  wire to_ram = address[31:30] == 0, to_kernel = address[31:30] == 1, to_board = address[31];

  picorv32_wb #(.ENABLE_FAST_MUL(1), .ENABLE_DIV(1), .BARREL_SHIFTER(1), .ENABLE_COUNTERS64(0)) processor (
    .wb_clk_i(clock), .wb_rst_i(reset), .wbm_adr_o(address), .wbm_dat_o(written), .wbm_sel_o(select),
    .wbm_we_o(writes), .wbm_stb_o(strobe), .wbm_cyc_o(cycle),
    .wbm_dat_i(to_kernel ? from_kernel : from_ram), .wbm_ack_i(answers || kernel_answers),
    .irq(32'b0), .pcpi_wr(1'b0), .pcpi_rd(32'b0), .pcpi_wait(1'b0), .pcpi_ready(1'b0));

  wire [29:0] dma_word;
  wire [31:0] dma_written;
  wire [3:0] dma_select;
  wire dma_cycle, dma_strobe, dma_writes;
  reg [31:0] dma_read;
  reg dma_answers = 0, dma_fails = 0;
  wire dma_asks = dma_cycle && dma_strobe && !dma_answers && !dma_fails, dma_fits = dma_word[29:13] == 0;

  filter kernel (
    .ap_clk(clock), .ap_rst(reset), .interrupt(),
    .s_wb_control_cyc(cycle && to_kernel), .s_wb_control_stb(strobe), .s_wb_control_we(writes),
    .s_wb_control_adr(address[6:2]), .s_wb_control_sel(select), .s_wb_control_dat_w(written),
    .s_wb_control_dat_r(from_kernel), .s_wb_control_ack(kernel_answers), .s_wb_control_err(),
    .m_wb_gmem_cyc(dma_cycle), .m_wb_gmem_stb(dma_strobe), .m_wb_gmem_we(dma_writes), .m_wb_gmem_adr(dma_word),
    .m_wb_gmem_sel(dma_select), .m_wb_gmem_dat_w(dma_written), .m_wb_gmem_dat_r(dma_read),
    .m_wb_gmem_ack(dma_answers), .m_wb_gmem_err(dma_fails));

  (* no_rw_check *) reg [31:0] ram [0:8191];
  initial $readmemh("firmware.hex", ram);
  integer lane, dma_lane;
  always @(posedge clock) begin
    for (lane = 0; lane < 4; lane = lane + 1)
      if (asks && to_ram && writes && select[lane]) ram[address[14:2]][8*lane +: 8] <= written[8*lane +: 8];
    from_ram <= ram[address[14:2]];
  end
  always @(posedge clock) begin
    for (dma_lane = 0; dma_lane < 4; dma_lane = dma_lane + 1)
      if (dma_asks && dma_fits && dma_writes && dma_select[dma_lane])
        ram[dma_word[12:0]][8*dma_lane +: 8] <= dma_written[8*dma_lane +: 8];
    dma_read <= ram[dma_word[12:0]];
    {dma_answers, dma_fails} <= {dma_asks && dma_fits, dma_asks && !dma_fits};
  end

  // A frame leaves from the low end. Above its stop bit is a marker, which alone is left when the line is idle.
  reg [10:0] frame = 1;
  reg [15:0] pause = 0;
  wire is_idle = frame == 1, sends = asks && to_board && is_idle && writes && !address[2];
  assign serial = frame[0];
  always @(posedge clock) begin
    answers <= asks && (to_ram || to_board && is_idle);
    pause <= is_idle || pause == 0 ? CYCLES_A_BIT[15:0] - 1'b1 : pause - 1'b1;
    if (sends) frame <= {2'b11, written[7:0], 1'b0}; else if (!is_idle && pause == 0) frame <= frame >> 1;
    if (asks && to_board && is_idle && writes && address[2]) verdict <= written[1:0];
  end
endmodule
