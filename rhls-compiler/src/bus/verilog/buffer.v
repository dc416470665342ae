// An array that the core uses during a call, and the control bus between calls, in the 2**SPAN words from FIRST on.
// Runs of RUN words of WORD bytes are dealt out to BANKS RAMs. The core's signals hold two ports for each.
module rhls__buffer #(parameter FIRST = 0, SPAN = 1, WORD = 4, BANKS = 1, RUN = 1, DEPTH = 2, BITS = 1) (
  input wire clk,
  input wire running, writing,
  input wire [4:0] step,
  input wire [31:0] index, data,
  input wire [3:0] mask,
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
  wire accesses = |step[4/PIECE-1:0] && index >> SPAN == FIRST >> SPAN && within_bank < DEPTH && !running;

  reg answers = 0;
  reg [31:0] last_place, last_bank;
  always @(posedge clk) {answers, last_place, last_bank} <= {accesses && !writing, place, bank};
  wire [8*WORD-1:0] last_word = q[8*WORD*(2*last_bank+1) +: 8*WORD];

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
      localparam A = 2 * each, B = A + 1;
      (* no_rw_check *) reg [8*WORD-1:0] words [0:DEPTH-1];
      reg [8*WORD-1:0] q_a, q_b;
      wire ce_b = ce[B] || accesses && bank == each;
      wire [BITS-1:0] address_a = address[BITS*A +: BITS];
      wire [BITS-1:0] address_b = ce[B] ? address[BITS*B +: BITS] : within_bank[BITS-1:0];
      wire [WORD-1:0] we_b = ce[B] ? we[WORD*B +: WORD] : bus_we;
      wire [8*WORD-1:0] d_b = ce[B] ? d[8*WORD*B +: 8*WORD] : bus_d;
      integer number, byte_a, byte_b;
      initial for (number = 0; number < DEPTH; number = number + 1) words[number] = 0;
      always @(posedge clk) if (ce[A]) begin
        for (byte_a = 0; byte_a < WORD; byte_a = byte_a + 1)
          if (we[WORD*A+byte_a]) words[address_a][8*byte_a +: 8] <= d[8*(WORD*A+byte_a) +: 8];
        q_a <= words[address_a];
      end
      always @(posedge clk) if (ce_b) begin
        for (byte_b = 0; byte_b < WORD; byte_b = byte_b + 1)
          if (we_b[byte_b]) words[address_b][8*byte_b +: 8] <= d_b[8*byte_b +: 8];
        q_b <= words[address_b];
      end
      assign q[8*WORD*A +: 16*WORD] = {q_b, q_a};
    end
  endgenerate
endmodule
