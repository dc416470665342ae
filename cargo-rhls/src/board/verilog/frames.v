// Takes requests from two links, carries each out once on the bus, and replies on the link that it came from.
// Nothing happens before the checksum is known to be right. A request that repeats the last one's number gets the same reply.
module rhls__frames (
  input wire clk, rst,
  input wire [1:0] arrivals, takers,
  input wire [15:0] arriving,
  output wire [1:0] offers,
  output wire [7:0] offered,
  // A transfer lasts until it `ends`.
  output reg asks = 0,
  output reg is_write,
  output reg [29:0] address,
  output reg [31:0] write_data,
  input wire ends, fails,
  input wire [31:0] read_data
);
  localparam FLAG = 8'h7e, ESCAPE = 8'h7d, RESIDUE = 32'hdebb20e3;
  localparam RECEIVE = 3'd0, JUDGE = 3'd1, FETCH = 3'd2, TRANSFER = 3'd3, OPEN = 3'd4, SEND = 3'd5, CLOSE = 3'd6, CLOSE_AGAIN = 3'd7;
  localparam DONE = 2'd0, BUS_ERROR = 2'd1, NOT_GREETED = 2'd2;

  function [31:0] with_byte(input [31:0] so_far, input [7:0] next);
    integer at;
    begin
      with_byte = so_far;
      for (at = 0; at < 8; at = at + 1) with_byte = with_byte >> 1 ^ {32{with_byte[0] ^ next[at]}} & 32'hedb88320;
    end
  endfunction

  reg [2:0] state = RECEIVE;
  reg link = 0, source, arrives = 0, is_greeted = 0;
  reg [7:0] incoming;
  // A frame passes through `word`, a byte at a time. `words` counts those that are whole.
  reg [31:0] word, checksum;
  reg [8:0] words;
  reg [1:0] bytes;
  reg is_escaped, is_whole = 0, has_begun, was_missed;
  // Of the request, and of the last one that was carried out.
  reg [7:0] number, count, last_number, reply_words;
  reg [1:0] status;
  reg is_greeting, is_complaint, is_last_word;
  (* no_rw_check *) reg [31:0] requests [0:255];
  (* no_rw_check *) reg [31:0] replies [0:255];
  reg [31:0] reply;

  wire is_flag = incoming == FLAG, is_receiving = state == RECEIVE, takes = takers[link];
  wire gets = is_receiving && arrives && !is_flag && incoming != ESCAPE;
  wire must_escape = word[7:0] == FLAG || word[7:0] == ESCAPE;
  wire gives = state == SEND && takes && (is_escaped || !must_escape);
  wire [7:0] plain = is_receiving ? incoming ^ {2'b0, is_escaped, 5'b0} : word[7:0];
  wire is_sound = checksum == RESIDUE && bytes == 0 && words == 9'd3 + (is_write ? {1'b0, count} : 9'd0);
  wire [7:0] after_header = words[7:0] + 8'd2;

  assign offers = {2{state[2] && !is_whole}} & {link, !link};
  assign offered = state != SEND ? FLAG : is_escaped ? word[7:0] ^ 8'h20 : must_escape ? ESCAPE : word[7:0];

  always @(posedge clk) begin
    if (is_receiving && is_whole) requests[words[7:0]] <= word;
    write_data <= requests[after_header];
    if (asks && ends) replies[words[7:0]] <= read_data;
    reply <= replies[words[7:0]];
  end

  always @(posedge clk) begin
    {arrives, source, incoming} <= {|arrivals, arrivals[1], arrivals[1] ? arriving[15:8] : arriving[7:0]};
    is_whole <= (gets || gives) && bytes == 3;
    if (gets || gives) {word, checksum, bytes} <= {plain, word[31:8], with_byte(checksum, plain), bytes + 1'b1};
    // A frame whose start has been missed gets no complaint, or each would lead to one more.
    if (arrives && (is_flag || !is_receiving)) was_missed <= !is_flag;

    case (state)
      RECEIVE: begin
        if (arrives) {is_escaped, has_begun} <= {incoming == ESCAPE, !is_flag};
        if (arrives && is_flag && has_begun && !was_missed) {state, link} <= {JUDGE, source};
        else if (arrives && is_flag) {words, bytes, checksum} <= {11'b0, ~32'b0};
        if (is_whole && !(&words)) words <= words + 1'b1;
        if (is_whole && words == 0) {count, is_greeting, is_write, number} <= {word[23:16], word[9:0]};
        if (is_whole && words == 1) address <= word[29:0];
      end
      JUDGE: begin
        {state, words, is_complaint} <= {OPEN, 9'b0, !is_sound};
        if (is_sound && (is_greeting || is_greeted && number != last_number)) begin
          {is_greeted, last_number, status, reply_words} <= {1'b1, number, DONE, is_write ? 8'b0 : count};
          state <= FETCH;
        end else if (is_sound && !is_greeted) begin
          {last_number, status, reply_words} <= {number, NOT_GREETED, 8'b0};
        end
      end
      FETCH: {state, asks} <= words[7:0] == count ? {OPEN, 1'b0} : {TRANSFER, 1'b1};
      TRANSFER: if (ends) begin
        {state, asks, words, address[21:0]} <= {FETCH, 1'b0, words + 1'b1, address[21:0] + 1'b1};
        if (fails) {state, status, reply_words} <= {OPEN, BUS_ERROR, 8'b0};
      end
      OPEN: begin
        // A complaint is a header with no checksum.
        {word, is_last_word} <= {22'b0, status, last_number, is_complaint};
        {words, bytes, checksum, is_escaped} <= {11'b0, ~32'b0, 1'b0};
        if (takes) state <= SEND;
      end
      SEND: begin
        if (takes) is_escaped <= must_escape && !is_escaped;
        if (is_whole) {word, is_last_word} <= words[7:0] == reply_words ? {~checksum, 1'b1} : {reply, 1'b0};
        if (is_whole) {state, words} <= {is_last_word ? CLOSE : SEND, words + 1'b1};
      end
      CLOSE: if (takes) state <= CLOSE_AGAIN;
      CLOSE_AGAIN: if (takes) state <= RECEIVE;
    endcase

    // A host on SPI may never fetch its reply, which must not keep the other link out.
    if (state[2] && arrives && source != link) state <= RECEIVE;
    if (state == CLOSE_AGAIN && takes || state[2] && arrives && source != link || rst) begin
      {words, bytes, checksum, is_escaped, has_begun} <= {11'b0, ~32'b0, 2'b0};
    end
    if (rst) {state, asks, is_greeted, was_missed, is_whole, status, last_number} <= {RECEIVE, 14'b0};
  end
endmodule
