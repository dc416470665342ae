// Takes the requests of one of the core's memory ports to AXI's read and write channels. Those keep no order between
// them, so a request waits while one of the other kind is under way for the same word: a read if READS_WAIT, and a write
// if WRITES_WAIT. Otherwise the core never makes such a request.
module rhls__axi_port #(
  parameter ADDRESS = 32, WORD = 4, BEAT = 4, parameter [0:0] READS = 1, WRITES = 1, READS_WAIT = 1, WRITES_WAIT = 1,
  parameter READ_BURST = 16, WRITE_BURST = 16, GATHER = 15, READS_OUTSTANDING = 16, WRITES_OUTSTANDING = 16,
  parameter WORD_BITS = 5, BEAT_BITS = 1
) (
  input wire clk, rst,
  output wire idle,
  input wire request_valid, write,
  output wire request_ready, read_valid, write_done,
  input wire [ADDRESS-1:0] request_address,
  input wire [WORD-1:0] strobe,
  input wire [8*WORD-1:0] write_data,
  output wire [8*WORD-1:0] read_data,
  output wire read_asks, read_room, write_asks,
  input wire read_granted, arrives, is_last, write_granted, beat_taken, confirmed,
  output wire [ADDRESS+11:0] read_burst, write_burst,
  input wire [8*BEAT-1:0] read_beat,
  output wire [9*BEAT-1:0] write_beat
);
  localparam SIZE = $clog2(BEAT);
  assign {read_burst[ADDRESS+8 +: 4], write_burst[ADDRESS+8 +: 4]} = {2{1'b0, SIZE[2:0]}};

  // A request first meets the history of the earlier ones, and then waits in the slice for its channel.
  reg is_new = 0;
  reg new_write;
  reg [ADDRESS-1:0] new_address;
  reg [9*WORD-1:0] new_payload;
  wire has_room;
  wire [1:0] repeats, follows;
  wire [23:0] numbers;
  assign request_ready = has_room;
  always @(posedge clk) begin
    if (request_ready) {is_new, new_write} <= {request_valid, write};
    if (request_ready) {new_address, new_payload} <= {request_address, strobe, write_data};
    if (rst) is_new <= 0;
  end
  rhls__history #(ADDRESS, WORD, BEAT, WRITES_WAIT) of_reads (
    clk, rst, new_address, is_new && has_room && !new_write, repeats[0], follows[0], numbers[11:0]);
  rhls__history #(ADDRESS, WORD, BEAT, READS_WAIT) of_writes (
    clk, rst, new_address, is_new && has_room && new_write, repeats[1], follows[1], numbers[23:12]);

  wire valid, is_write, same_beat, next_beat, can_read, can_write, reader_idle, writer_idle, answers;
  wire after_read, after_write;
  wire [ADDRESS-1:0] address;
  wire [WORD-1:0] bytes;
  wire [8*WORD-1:0] word;
  wire [11:0] rival, writes_issued, writes_retired;
  wire reads = valid && !is_write && can_read && !after_write, writes = valid && is_write && can_write && !after_read;
  wire kind = READS && WRITES ? new_write : WRITES;

  rhls__slice #(ADDRESS + 9 * WORD + 15) requests (
    clk, rst, is_new, has_room,
    {kind, repeats[kind], follows[kind], kind ? numbers[11:0] : numbers[23:12], new_address, new_payload},
    valid, reads || writes, {is_write, same_beat, next_beat, rival, address, bytes, word});
  assign idle = !is_new && !valid && reader_idle && writer_idle;
  reg read_waits = 0;
  always @(posedge clk) read_waits <= valid && !is_write && after_write && !rst;

  generate
    if (READS) begin : reading
      rhls__axi_reader #(ADDRESS, WORD, BEAT, READ_BURST, GATHER, READS_OUTSTANDING, WORD_BITS, BEAT_BITS) reader (
        clk, rst, reads, same_beat, next_beat, address, can_read, reader_idle, answers, read_valid, read_data,
        read_asks, read_granted, read_burst[ADDRESS+7:0], arrives, is_last, read_beat, read_room);
    end else begin : no_reading
      assign {reader_idle, read_room} = 2'b11;
      assign {can_read, answers, read_valid, read_data, read_asks, read_burst[ADDRESS+7:0]} = 0;
    end
    if (WRITES) begin : writing
      rhls__axi_writer #(ADDRESS, WORD, BEAT, WRITE_BURST, WRITES_OUTSTANDING, READS_WAIT) writer (
        clk, rst, writes, same_beat, next_beat, read_waits, address, word, bytes, can_write, writer_idle,
        writes_issued, writes_retired, !answers, write_done, write_asks, write_granted, write_burst[ADDRESS+7:0],
        beat_taken, write_beat, confirmed);
    end else begin : no_writing
      assign writer_idle = 1;
      assign {can_write, writes_issued, writes_retired, write_done, write_asks, write_burst[ADDRESS+7:0], write_beat} = 0;
    end
    if (READS && WRITES) begin : ordering
      reg [11:0] reads_issued = 0, reads_retired = 0;
      always @(posedge clk) begin
        if (reads) reads_issued <= reads_issued + 1'b1;
        if (answers) reads_retired <= reads_retired + 1'b1;
        if (rst) {reads_issued, reads_retired} <= 0;
      end
      // The rival is under way if it has been issued and not retired. At most 2048 of a kind are.
      wire [11:0] read_lead = rival - reads_retired, read_lag = reads_issued + ~rival;
      wire [11:0] write_lead = rival - writes_retired, write_lag = writes_issued + ~rival;
      assign after_read = WRITES_WAIT && !read_lead[11] && !read_lag[11];
      assign after_write = READS_WAIT && !write_lead[11] && !write_lag[11];
    end else begin : no_ordering
      assign {after_read, after_write} = 0;
    end
  endgenerate
endmodule
