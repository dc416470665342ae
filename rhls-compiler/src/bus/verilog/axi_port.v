// Takes the requests of one of the core's memory ports to AXI's read and write channels. Those keep no order between
// them, so a request waits while one of the other kind is under way for the same word. Writes are answered at once.
module rhls__axi_port #(
  parameter ADDRESS = 32, WORD = 4, BEAT = 4, parameter [0:0] READS = 1, WRITES = 1,
  parameter READ_BURST = 16, WRITE_BURST = 16, GATHER = 15, READS_OUTSTANDING = 16, WRITES_OUTSTANDING = 16,
  parameter WORD_BITS = 5, BEAT_BITS = 1
) (
  input wire clk, rst, finishing,
  output wire idle,
  input wire request_valid, write,
  output wire request_ready, read_valid,
  input wire [ADDRESS-1:0] request_address,
  input wire [WORD-1:0] strobe,
  input wire [8*WORD-1:0] write_data,
  output wire [8*WORD-1:0] read_data,
  output reg write_done = 0,
  output wire read_asks, read_room, write_asks,
  input wire read_granted, arrives, is_last, write_granted, beat_taken, confirmed,
  output wire [ADDRESS+7:0] read_burst, write_burst,
  input wire [8*BEAT-1:0] read_beat,
  output wire [9*BEAT:0] write_beat
);
  wire valid, is_write, can_read, can_write, reader_idle, writer_idle, answers, after_read, after_write;
  wire [ADDRESS-1:0] address;
  wire [WORD-1:0] bytes;
  wire [8*WORD-1:0] word;
  wire [11:0] writes_issued, writes_retired;
  wire reads = valid && !is_write && can_read && !after_write, writes = valid && is_write && can_write && !after_read;

  rhls__slice #(ADDRESS + 9 * WORD + 1) requests (
    clk, rst, request_valid, request_ready, {write, request_address, strobe, write_data},
    valid, reads || writes, {is_write, address, bytes, word});
  assign idle = !valid && reader_idle && writer_idle;
  always @(posedge clk) write_done <= writes && !rst;

  generate
    if (READS) begin : reading
      rhls__axi_reader #(ADDRESS, WORD, BEAT, READ_BURST, GATHER, READS_OUTSTANDING, WORD_BITS, BEAT_BITS) reader (
        clk, rst, reads, address, can_read, reader_idle, answers, read_valid, read_data,
        read_asks, read_granted, read_burst, arrives, is_last, read_beat, read_room);
    end else begin : no_reading
      assign {reader_idle, read_room} = 2'b11;
      assign {can_read, answers, read_valid, read_data, read_asks, read_burst} = 0;
    end
    if (WRITES) begin : writing
      rhls__axi_writer #(ADDRESS, WORD, BEAT, WRITE_BURST, WRITES_OUTSTANDING) writer (
        clk, rst, writes, finishing || valid && !is_write && after_write, address, word, bytes, can_write, writer_idle,
        writes_issued, writes_retired, write_asks, write_granted, write_burst, beat_taken, write_beat, confirmed);
    end else begin : no_writing
      assign writer_idle = 1;
      assign {can_write, writes_issued, writes_retired, write_asks, write_burst, write_beat} = 0;
    end
    if (READS && WRITES) begin : ordering
      reg [11:0] reads_issued = 0, reads_retired = 0;
      wire [7:0] slot = address[$clog2(WORD) +: 8];
      always @(posedge clk) begin
        if (reads) reads_issued <= reads_issued + 1'b1;
        if (answers) reads_retired <= reads_retired + 1'b1;
        if (rst) {reads_issued, reads_retired} <= 0;
      end
      rhls__pending earlier_reads (clk, slot, reads, reads_issued, reads_retired, after_read);
      rhls__pending earlier_writes (clk, slot, writes, writes_issued, writes_retired, after_write);
    end else begin : no_ordering
      assign {after_read, after_write} = 0;
    end
  endgenerate
endmodule
