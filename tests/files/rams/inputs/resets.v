// Notes the first results of `TOP after power-up. Then it resets the module for one cycle, at all kinds of moments, and
// expects the same results each time. Calls are asked for without a pause, even during a reset.
module bench;
  localparam RESULTS = 4, ROUNDS = 12;
  reg clk = 0, rst = 1;
  reg [31:0] x = 1, expected[0:RESULTS-1];
  wire takes, gives;
  wire [31:0] result;
  integer results = 0, round = 0, compared = 0, wrong = 0, cycles = 0, first_cycles = 0, seed = 1;
  always #5 clk = ~clk;

`ifdef STREAMS
  `TOP kernel (
      .ap_clk(clk), .ap_rst(rst), .in_dout(x), .in_empty_n(1'b1), .in_read(takes),
      .out_din(result), .out_full_n(1'b1), .out_write(gives));
`else
  wire idle;
  `TOP kernel (
      .ap_clk(clk), .ap_rst(rst), .ap_start(1'b1), .ap_ready(takes), .ap_done(gives), .ap_idle(idle),
      .x(x), .ap_return(result));
  always @(posedge clk) if (idle !== 0) wrong = wrong + 1;
`endif

  always @(posedge clk) begin
    cycles <= cycles + 1;
    if (takes) x <= x * 5 + 3;
    if (gives) results <= results + 1;
    if (rst) {x, results, cycles} <= {32'd1, 32'd0, 32'd0};
    if (!rst && gives && results < RESULTS) begin
      if (round == 0) expected[results] = result;
      if (result !== expected[results] || ^result === 1'bx) wrong = wrong + 1;
      // Only the first call of all finds the RAMs as they should be.
      if (results == 0 && round == 0) first_cycles = cycles;
      if (results == 0 && round == 1 && cycles <= first_cycles) wrong = wrong + 1;
      compared = compared + 1;
    end
  end

  task reset;
    begin
      rst <= 1;
      @(posedge clk) rst <= 0;
      @(posedge clk);
    end
  endtask

  initial begin
    repeat (3) @(posedge clk);
    rst <= 0;
    for (round = 0; round < ROUNDS; round = round + 1) begin
      while (results < RESULTS) @(posedge clk);
      repeat ({$random(seed)} % 90) @(posedge clk);
      reset;
      // This one comes while the RAMs are being restored.
      if (round % 2) begin
        repeat ({$random(seed)} % 36) @(posedge clk);
        reset;
      end
    end
    $display("%0d wrong in %0d results", wrong, compared);
    $finish;
  end
endmodule
