// The top level of a board: a PLL, the two links, and on their bus the memory, the directory and each kernel.
module rhls__board (
  input wire clock, uart_rx, spi_sck, spi_mosi, spi_cs_n,
{%- for pin in pins %}
  {{ "input" if pin.is_input else "output" }} wire {{ pin.port }},
{%- endfor %}
  output wire uart_tx, spi_miso
);
  wire clk, is_locked;
  rhls__clock source (clock, clk, is_locked);

  // An iCE40's block RAM gives no data for the first microseconds.
  reg [1:0] lock = 0;
  reg [10:0] age = 0;
  reg rst = 1;
  always @(posedge clk) {lock, age, rst} <= {lock[0], is_locked, lock[1] ? age + {10'b0, !age[10]} : 11'b0, !age[10]};

  wire [1:0] arrivals, offers, takers;
  wire [15:0] arriving;
  wire [7:0] offered;
  wire miso, asks, is_write;
  wire [29:0] address;
  wire [31:0] write_data;
  reg ends, fails;
  reg [31:0] read_data;
  rhls__uart #({{ cycles_in_bit }}) uart (clk, rst, uart_rx, uart_tx, arrivals[0], arriving[7:0], offers[0], offered, takers[0]);
  rhls__spi spi (clk, rst, spi_sck, spi_mosi, spi_cs_n, miso, arrivals[1], arriving[15:8], offers[1], offered, takers[1]);
  assign spi_miso = spi_cs_n ? 1'bz : miso;
  rhls__frames frames (
    clk, rst, arrivals, takers, arriving, offers, offered, asks, is_write, address, write_data, ends, fails, read_data);

  // Whatever has no signal of its own for that answers in the second cycle.
  reg is_second = 0;
  always @(posedge clk) is_second <= asks && !ends;
  wire commands = asks && is_write && !is_second && address[29:28] == 2 && address[21] && address[20:11] == 0;
  wire any_begins = commands && !write_data[1];

  reg [31:0] directory;
  always @(posedge clk) case (address[27:0])
{%- for word in directory %}
    28'd{{ word.address }}: directory <= 32'd{{ word.value }};
{%- endfor %}
    default: directory <= 0;
  endcase
{% if has_memory %}
  wire [{{ masters }}:0] memory_asks, memory_writes, memory_strays, memory_ends;
  wire [{{ 30 * masters + 29 }}:0] memory_addresses;
  wire [{{ 4 * masters + 3 }}:0] memory_selects;
  wire [{{ 32 * masters + 31 }}:0] memory_data;
  wire memory_fails;
  wire [31:0] memory_word;
  assign {memory_asks[0], memory_writes[0], memory_strays[0]} = {asks && address[29:28] == 0, is_write, 1'b0};
  assign {memory_addresses[29:0], memory_selects[3:0], memory_data[31:0]} = {address, 4'hf, write_data};
  rhls__memory #({{ memory_words }}, {{ masters + 1 }}) memory (
    clk, rst, memory_asks, memory_writes, memory_strays, memory_addresses, memory_selects, memory_data, memory_ends,
    memory_fails, memory_word);
{% endif %}
{%- for kernel in kernels %}
{%- set k = kernel.instance %}
  // {{ kernel.module }}
{%- if kernel.control %}
  wire {{ k }}_is_asked = asks && address[29:22] == {{ 128 + loop.index0 }};
  wire {{ k }}_control = {{ k }}_is_asked && !address[21];
  wire {{ k }}_begins = any_begins && {{ k }}_is_asked;
  wire {{ k }}_ack, {{ k }}_interrupt, {{ k }}_rst, {{ k }}_empties, {{ k }}_is_running;
  wire [31:0] {{ k }}_word, {{ k }}_watched;
  wire {{ k }}_takes_inputs = !{{ k }}_is_running && !{{ k }}_control;
{%- else %}
  wire {{ k }}_ready, {{ k }}_rst = rst;
  wire {{ k }}_takes_inputs = {{ k }}_ready || rst;
{%- endif %}
{%- if kernel.master %}
{%- set m = kernel.master.client %}
  wire [{{ kernel.master.address_bits - 3 }}:0] {{ k }}_address;
  assign {memory_strays[{{ m }}], memory_addresses[{{ 30 * m }} +: 30]} = {|({{ k }}_address >> 30), {{ k }}_address[29:0]};
{%- endif %}
{%- for queue in kernel.queues %}
{%- set q = k ~ "_queue" ~ loop.index %}
  wire {{ q }}_asks = {{ k }}_is_asked && address[21:11] == {{ 1024 + loop.index }};
  wire {{ q }}_ends, {{ q }}_fails, {{ q }}_possible, {{ q }}_strobe;
  wire [31:0] {{ q }}_word;
  wire [{{ 8 * queue.size - 1 }}:0] {{ q }}_element, {{ q }}_extended;
  wire {{ "signed " if queue.is_signed }}[{{ queue.width - 1 }}:0] {{ q }}_data;
  assign {{ q }}_extended = {{ q }}_data;
{%- if queue.is_input %}
  assign {{ q }}_data = {{ q }}_element[{{ queue.width - 1 }}:0];
{%- endif %}
  rhls__queue #({{ queue.size }}, {{ 1 if queue.is_input else 0 }}) {{ q }} (
    clk, {{ k }}_empties, {{ q }}_asks, address[10:8], write_data, {{ q }}_ends, {{ q }}_fails, {{ q }}_word,
    {{ q }}_possible, {{ q }}_strobe, {{ q }}_element, {{ q }}_extended);
{%- endfor %}
{%- for tie in kernel.ties %}
{%- set t = k ~ "_tie" ~ loop.index %}
{%- if tie.is_input %}
  // Two flip-flops keep the pins' changes from the logic. An input that is not live must stay as it is during a call.
  reg [{{ tie.pins | length - 1 }}:0] {{ t }}_first, {{ t }}_second, {{ t }}_held;
  wire [{{ tie.width - 1 }}:0] {{ t }}_value = {{ t }}_{{ "second" if tie.is_live else "held" }};
  always @(posedge clk) begin
    { {{- t }}_first, {{ t }}_second} <= { {{- tie.pins | reverse | join(", ") }}, {{ t }}_first};
    if ({{ k }}_takes_inputs) {{ t }}_held <= {{ t }}_second;
  end
{%- else %}
  wire [{{ tie.width - 1 }}:0] {{ t }}_value;
  wire {{ t }}_strobe;
  reg [{{ tie.pins | length - 1 }}:0] {{ t }}_held = 0;
  assign { {{- tie.pins | reverse | join(", ") }}} = {{ t }}_held;
  always @(posedge clk) if ({{ t }}_strobe) {{ t }}_held <= {{ t }}_value[{{ tie.pins | length - 1 }}:0];
{%- endif %}
{%- endfor %}
{%- if kernel.control %}
  rhls__watch #({{ 1 if kernel.never_returns else 0 }}, {{ 1 if kernel.is_lasting else 0 }}) {{ k }}_watch (
    clk, rst, any_begins, {{ k }}_begins, {{ k }}_begins && write_data[0], commands && {{ k }}_is_asked && write_data[1],
    {{ k }}_control && is_write && !is_second && address[20:0] == 0 && write_data[0], {{ k }}_interrupt,
    {% for queue in kernel.queues %}{{ k }}_queue{{ loop.index }}_strobe || {{ k }}_queue{{ loop.index }}_ends && address[10:8] != 0 || {% endfor %}1'b0,
    address[0], {{ k }}_watched, {{ k }}_rst, {{ k }}_empties, {{ k }}_is_running);
{%- endif %}
  {{ kernel.module }} {{ k }} (
{%- if kernel.control %}
{%- set s = kernel.control.prefix %}
    .{{ s }}_cyc({{ k }}_control), .{{ s }}_stb({{ k }}_control), .{{ s }}_we(is_write), .{{ s }}_sel(4'hf),
    .{{ s }}_adr(address[{{ kernel.control.address_bits - 3 }}:0]), .{{ s }}_dat_w(write_data), .{{ s }}_dat_r({{ k }}_word),
    .{{ s }}_ack({{ k }}_ack), .interrupt({{ k }}_interrupt),
{%- else %}
    .ap_start(!rst), .ap_ready({{ k }}_ready),
{%- endif %}
{%- if kernel.master %}
{%- set m = kernel.master.client %}
{%- set p = kernel.master.prefix %}
    .{{ p }}_stb(memory_asks[{{ m }}]), .{{ p }}_we(memory_writes[{{ m }}]), .{{ p }}_adr({{ k }}_address),
    .{{ p }}_sel(memory_selects[{{ 4 * m }} +: 4]), .{{ p }}_dat_w(memory_data[{{ 32 * m }} +: 32]), .{{ p }}_dat_r(memory_word),
    .{{ p }}_ack(memory_ends[{{ m }}] && !memory_fails), .{{ p }}_err(memory_ends[{{ m }}] && memory_fails),
{%- endif %}
{%- for queue in kernel.queues %}
{%- set q = k ~ "_queue" ~ loop.index %}
    .{{ queue.data }}({{ q }}_data), .{{ queue.possible }}({{ q }}_possible), .{{ queue.strobe }}({{ q }}_strobe),
{%- endfor %}
{%- for tie in kernel.ties %}
{%- set t = k ~ "_tie" ~ loop.index %}
    .{{ tie.data }}({{ t }}_value),
    {%- if tie.strobe %} .{{ tie.strobe }}({{ t }}_strobe),{% endif %}
    {%- if tie.possible %} .{{ tie.possible }}(1'b1),{% endif %}
{%- endfor %}
    .ap_clk(clk), .ap_rst({{ k }}_rst));
{% endfor %}
  always @* begin
    {ends, fails, read_data} = {is_second, address[29:28] != 1, directory};
{%- if has_memory %}
    if (address[29:28] == 0) {ends, fails, read_data} = {memory_ends[0], memory_fails, memory_word};
{%- endif %}
{%- for kernel in kernels if kernel.control %}
{%- set k = kernel.instance %}
    if ({{ k }}_is_asked) {ends, fails, read_data} = address[21] ? {is_second, 1'b0, {{ k }}_watched} : { {{- k }}_ack, 1'b0, {{ k }}_word};
{%- for queue in kernel.queues %}
{%- set q = k ~ "_queue" ~ loop.index %}
    if ({{ q }}_asks) {ends, fails, read_data} = { {{- q }}_ends, {{ q }}_fails, {{ q }}_word};
{%- endfor %}
{%- endfor %}
  end
endmodule
