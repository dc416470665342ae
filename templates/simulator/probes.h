// What the Verilog tells this simulator about its channels and its text. It prints lines that start with a mark.
#ifndef RHLS_SIM_PROBES_H
#define RHLS_SIM_PROBES_H

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

namespace rhls {

// A test of a stream argument that has found it empty or full.
struct Gap {
    std::string stream;
    // The file and line of the test.
    std::string place;
};

class Probes {
public:
    // The most values that each queue has held in this call.
    std::vector<uint64_t> fills;
    // A line for each task, if in the last cycle they all waited, and some of them for a stream port.
    std::string waits;
    // Those of the last cycle.
    std::vector<Gap> gaps;
    // The last cycle's lines about an index too large for a RAM's address port.
    std::vector<std::string> overruns;

    void begin() {
        fills.clear();
        scanned_ = 0;
    }

    // Takes the last cycle's lines out of what has been printed.
    void collect(std::string& printed) {
        waits.clear();
        gaps.clear();
        overruns.clear();
        if (printed.size() != scanned_) scan(printed);
    }

private:
    [[gnu::noinline]] void scan(std::string& printed) {
        static const std::string mark = "rhls-probe: ";
        for (size_t start, end; (start = printed.find(mark, scanned_)) != printed.npos &&
                                (end = printed.find('\n', start)) != printed.npos;) {
            std::string line = printed.substr(start + mark.size(), end - start - mark.size());
            // Verilator cannot print a zero byte.
            bool is_zero = line == "zero";
            if (!is_zero) read(line);
            printed.replace(start, end + 1 - start, is_zero ? 1 : 0, '\0');
        }
        scanned_ = printed.size();
    }

    void read(const std::string& line) {
        static const std::string gap = "gap ";
        if (line.rfind(gap, 0) == 0) {
            size_t space = line.find(' ', gap.size());
            gaps.push_back({line.substr(gap.size(), space - gap.size()), line.substr(space + 1)});
            return;
        }
        if (line.rfind("overrun ", 0) == 0) return overruns.push_back(line);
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
