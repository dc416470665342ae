// The counters of `cargo rhls report`. They live in a mapped file, so that they outlast any end of the process.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

// The Verilog calls this through `$c`.
void rhls_tally(unsigned counter) {
    static uint64_t* const counters = [] {
        int file = open((std::string(std::getenv("RHLS_COSIM_REPORT")) + "/counters").c_str(), O_RDWR);
        void* mapped = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapped == MAP_FAILED) std::perror("cannot map the profile's counters"), std::abort();
        close(file);
        return static_cast<uint64_t*>(mapped);
    }();
    counters[counter]++;
}
