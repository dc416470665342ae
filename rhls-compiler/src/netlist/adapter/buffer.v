// An array that both the core and the control bus reach, the bus in the 2**SPAN words from FIRST on.
// Runs of RUN words of WORD bytes are dealt out to BANKS RAMs. The core's signals hold two ports for each.
module rhls__buffer #(
  parameter FIRST = 0, SPAN = 1, WORD = 4, BANKS = 1, RUN = 1, DEPTH = 2, BITS = 1, parameter [0:0] ONE_WRITER = 0
) (
  input wire clk,
  input wire writing,
  input wire [4:0] step,
  input wire [31:0] index, data,
  input wire [3:0] mask,
  output wire waits,
  output wire [31:0] answer,
  input wire [2*BANKS*BITS-1:0] address,
  input wire [2*BANKS-1:0] ce,
  input wire [2*BANKS*WORD-1:0] we,
  input wire [16*BANKS*WORD-1:0] d,
  output wire [16*BANKS*WORD-1:0] q
);
  // The bus takes one step for each word, or part of one, that its four bytes meet.
  localparam PIECE = WORD < 4 ? WORD : 4;
  wire [31:0] part = {30'b0, step[3] || step[2], step[3] || step[1]};
  wire [31:0] place = index % (1 << SPAN) * 4 + part * PIECE % 4;
  wire [31:0] word = place / WORD;
  wire [31:0] bank = word / RUN % BANKS, within_bank = word / (RUN * BANKS) * RUN + word % RUN;
  wire accesses = |step[4/PIECE-1:0] && index >> SPAN == FIRST >> SPAN && within_bank < DEPTH;
  wire [BANKS-1:0] bank_waits;
  assign waits = |bank_waits;

  reg answers = 0;
  reg [31:0] last_place, last_bank;
  always @(posedge clk) {answers, last_place, last_bank} <= {accesses && !writing && !waits, place, bank};
  wire [8*BANKS*WORD-1:0] bus_q;
  wire [8*WORD-1:0] last_word = bus_q[8*WORD*last_bank +: 8*WORD];

  wire [WORD-1:0] bus_we;
  wire [8*WORD-1:0] bus_d;
  genvar lane, each;
  generate
    for (lane = 0; lane < WORD; lane = lane + 1) begin : to_word
      wire [31:0] from = (word * WORD + lane) % 4;
      assign bus_we[lane] = writing && mask[from[1:0]] && lane / 4 == place % WORD / 4;
      assign bus_d[8*lane +: 8] = data[8*from +: 8];
    end
    for (lane = 0; lane < 4; lane = lane + 1) begin : to_bus
      wire [31:0] from = (last_place / 4 * 4 + lane) % WORD;
      assign answer[8*lane +: 8] = answers && lane / PIECE == last_place % 4 / PIECE ? last_word[8*from +: 8] : 8'b0;
    end
    for (each = 0; each < BANKS; each = each + 1) begin : banks
      rhls__buffer_bank #(WORD, DEPTH, BITS, ONE_WRITER) ram (
        clk, address[2*BITS*each +: 2*BITS], ce[2*each +: 2], we[2*WORD*each +: 2*WORD], d[16*WORD*each +: 16*WORD],
        q[16*WORD*each +: 16*WORD], accesses && bank == each, within_bank[BITS-1:0], bus_we, bus_d, bank_waits[each],
        bus_q[8*WORD*each +: 8*WORD]);
    end
  endgenerate
endmodule
