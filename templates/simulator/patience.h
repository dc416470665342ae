// Slows the clock while the hardware waits for another thread of the program to change a volatile value.
#ifndef RHLS_SIM_PATIENCE_H
#define RHLS_SIM_PATIENCE_H

#include <dirent.h>

#include <chrono>
#include <thread>

#include "arguments.h"

namespace rhls {

// A thread takes its time in seconds, and the limit of a call is in cycles.
class Patience {
public:
    explicit Patience(Arguments& arguments) : arguments_(arguments) {}

    // In each cycle of a call that is not direct.
    void follow() {
        uint64_t repeats = arguments_.trace().repeats();
        if (repeats < READS_PER_PAUSE) {
            next_pause_ = READS_PER_PAUSE;
            waited_ = {};
        } else if (repeats >= next_pause_) {
            next_pause_ = repeats + READS_PER_PAUSE;
            pause();
        }
    }

    // A line for the message of a call that has not ended, if it was waiting.
    std::string explanation() const {
        const Trace& trace = arguments_.trace();
        if (trace.repeats() < READS_PER_PAUSE) return "";
        return "\nthe kernel was waiting for " + name(trace.last_read()) + " to change";
    }

private:
    [[gnu::noinline]] void pause() {
        if (waited_ >= LONGEST_WAIT) return;
        if (!has_other_threads()) {
            next_pause_ = UINT64_MAX;
            return;
        }
        // A loop that reads the same value many times, and then ends by itself, should lose little time.
        auto length = std::clamp(waited_ / 4, SHORTEST_PAUSE, LONGEST_PAUSE);
        std::this_thread::sleep_for(length);
        waited_ += length;
        const Trace& trace = arguments_.trace();
        if (waited_ < LONGEST_WAIT || trace.last_write().channel == NO_CHANNEL) return;
        throw Failure{RHLS_DEADLOCK,
                      "the kernel wrote " + name(trace.last_write()) + ", and has waited 5 seconds for " +
                          name(trace.last_read()) + " to change\nother threads see the writes of a call only once it has been checked, " +
                          "so they cannot answer them; give the answer with `rhls_change_at`"};
    }

    std::string name(Trace::Place place) const { return arguments_.place(place.channel, place.address); }

    static bool has_other_threads() {
        DIR* threads = opendir("/proc/self/task");
        if (!threads) return true;
        size_t count = 0;
        while (const dirent* entry = readdir(threads)) count += entry->d_name[0] != '.';
        closedir(threads);
        return count > 1;
    }

    static constexpr uint64_t READS_PER_PAUSE = 256;
    static constexpr std::chrono::microseconds SHORTEST_PAUSE{50}, LONGEST_PAUSE{10000}, LONGEST_WAIT{5000000};

    Arguments& arguments_;
    uint64_t next_pause_ = READS_PER_PAUSE;
    std::chrono::microseconds waited_{};
};

}  // namespace rhls

#endif
