// What the Verilog tells this simulator about its channels. It prints lines that start with a mark.
#ifndef RHLS_SIM_PROBES_H
#define RHLS_SIM_PROBES_H

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

namespace rhls {

class Probes {
public:
    // The most values that each queue has held in this call.
    std::vector<uint64_t> fills;
    // A line for each task, if in the last cycle they all waited, and some of them for a stream port.
    std::string waits;

    void begin() {
        fills.clear();
        scanned_ = 0;
    }

    // Takes the last cycle's lines out of what has been printed.
    void collect(std::string& printed) {
        waits.clear();
        if (printed.size() != scanned_) scan(printed);
    }

private:
    [[gnu::noinline]] void scan(std::string& printed) {
        static const std::string mark = "rhls-probe: ";
        for (size_t start, end; (start = printed.find(mark, scanned_)) != printed.npos &&
                                (end = printed.find('\n', start)) != printed.npos;) {
            read(printed.substr(start + mark.size(), end - start - mark.size()));
            printed.erase(start, end + 1 - start);
        }
        scanned_ = printed.size();
    }

    void read(const std::string& line) {
        unsigned queue, fill;
        if (std::sscanf(line.c_str(), "queue %u holds %u", &queue, &fill) != 2) {
            waits += "\n  " + line;
            return;
        }
        fills.resize(std::max<size_t>(fills.size(), queue + 1));
        fills[queue] = fill;
    }

    size_t scanned_ = 0;
};

}  // namespace rhls

#endif
