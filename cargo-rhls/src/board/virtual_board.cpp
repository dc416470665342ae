// Runs the top level of a board, with its UART behind a pseudo-terminal and its SPI port behind standard input.
//
// Before this come BAUD, CYCLES_IN_BIT, `set_pins` and `get_pins`. `rhls::board::VirtualBoard` describes the commands.
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// What Verilator's runtime calls. Standard output is for the answers alone.
int rhls::print(const char* format, ...) {
    va_list values;
    va_start(values, format);
    int length = vfprintf(stderr, format, values);
    va_end(values);
    return length;
}
void vl_fatal(const char*, int, const char*, const char* message) {
    fprintf(stderr, "virtual board: %s\n", message);
    exit(1);
}
void vl_stop(const char* file, int line, const char* scope) { vl_fatal(file, line, scope, "$stop"); }
void vl_finish(const char* file, int line, const char* scope) { vl_fatal(file, line, scope, "$finish"); }

namespace {

// After so many cycles with nothing on the UART, time stands still until the host speaks again.
constexpr int QUIET_CYCLES = 20000;
constexpr int HALF_SPI_CLOCK = 4;

class Board {
public:
    Board(VerilatedContext& context, int terminal) : top_(&context), terminal_(terminal) {
        top_.uart_rx = top_.spi_cs_n = 1;
        top_.spi_sck = top_.spi_mosi = 0;
        set_pins(top_, 0);
        run(4096);
    }

    bool is_quiet() const { return quiet_ >= QUIET_CYCLES; }

    void run(uint64_t cycles) {
        for (; cycles > 0; cycles--) {
            for (int level : {1, 0}) {
                top_.clock = level;
                top_.eval();
            }
            listen();
        }
    }

    void send_on_uart(uint8_t byte) {
        for (int bits = 0x200 | byte << 1; bits != 0; bits >>= 1) {
            top_.uart_rx = bits & 1;
            run(CYCLES_IN_BIT);
        }
        quiet_ = 0;
    }

    void transfer_on_spi(std::vector<uint8_t>& bytes) {
        top_.spi_cs_n = 0;
        for (uint8_t& byte : bytes) {
            for (int bit = 0; bit < 8; bit++) {
                top_.spi_mosi = byte >> 7;
                run(HALF_SPI_CLOCK);
                byte = byte << 1 | top_.spi_miso;
                top_.spi_sck = 1;
                run(HALF_SPI_CLOCK);
                top_.spi_sck = 0;
            }
        }
        run(HALF_SPI_CLOCK);
        top_.spi_cs_n = 1;
        run(HALF_SPI_CLOCK);
    }

    void use_pins(std::vector<uint8_t>& bytes) {
        uint64_t words[2] = {};
        bytes.resize(sizeof words);
        memcpy(words, bytes.data(), sizeof words);
        set_pins(top_, words[0]);
        run(words[1]);
        words[0] = get_pins(top_);
        memcpy(bytes.data(), words, sizeof words);
    }

private:
    // Samples each bit of the board's UART in its middle.
    void listen() {
        quiet_ += !is_quiet();
        if (age_ < 0 && top_.uart_tx) return;
        quiet_ = 0;
        if (++age_ % CYCLES_IN_BIT != CYCLES_IN_BIT / 2) return;
        if (age_ / CYCLES_IN_BIT < 9) {
            heard_ = heard_ >> 1 | top_.uart_tx << 7;
            return;
        }
        age_ = -1;
        // As on a real port, a byte is lost if nobody reads them.
        if (top_.uart_tx) (void)!write(terminal_, &heard_, 1);
    }

    Vtop top_;
    int terminal_, age_ = -1, quiet_ = 0;
    uint8_t heard_ = 0;
};

bool read_all(void* into, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = read(STDIN_FILENO, static_cast<char*>(into) + done, length - done);
        if (count <= 0) return false;
        done += count;
    }
    return true;
}

// False once standard input has ended.
bool serve_command(Board& board) {
    char letter;
    uint32_t length;
    if (!read_all(&letter, 1) || !read_all(&length, 4)) return false;
    std::vector<uint8_t> bytes(length);
    if (!read_all(bytes.data(), length)) return false;
    letter == 'S' ? board.transfer_on_spi(bytes) : board.use_pins(bytes);
    return fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && fflush(stdout) == 0;
}

int open_terminal() {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    // Its far end is kept open, so that hosts can come and go.
    int far_end = terminal < 0 || grantpt(terminal) || unlockpt(terminal) ? -1 : open(ptsname(terminal), O_RDWR | O_NOCTTY);
    termios settings;
    if (far_end < 0 || tcgetattr(far_end, &settings)) vl_fatal("", 0, "", "cannot open a pseudo-terminal");
    cfmakeraw(&settings);
    tcsetattr(far_end, TCSANOW, &settings);
    return terminal;
}

}  // namespace

int main() {
    VerilatedContext context;
    context.randReset(2);
    context.randSeed(1);
    int terminal = open_terminal();
    Board board(context, terminal);
    printf("%s %d\n", ptsname(terminal), BAUD);
    fflush(stdout);

    for (;;) {
        pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {terminal, POLLIN, 0}};
        poll(sources, 2, board.is_quiet() ? -1 : 0);
        if (sources[0].revents && !serve_command(board)) return 0;
        uint8_t bytes[64];
        ssize_t count = read(terminal, bytes, sizeof bytes);
        for (ssize_t at = 0; at < count; at++) board.send_on_uart(bytes[at]);
        if (count <= 0 && !board.is_quiet()) board.run(10 * CYCLES_IN_BIT);
    }
}
