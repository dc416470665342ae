// When a stream port that the kernel tests shows itself empty or full, under random stalls.
#ifndef RHLS_SIM_GAPS_H
#define RHLS_SIM_GAPS_H

#include "pin.h"

namespace rhls {

// A gap of a few cycles would mostly fall between two tests. So one lasts until the kernel has met it, within limits.
class Gaps {
public:
    explicit Gaps(Random& random) : random_(random) {}

    void begin_call() {
        values_ = 0;
        plan();
    }

    // Chooses whether there is a gap before the next value. A short input gets one under nearly every seed.
    void plan() {
        bool has_gap = values_++ < FIRST_VALUES ? random_.below(16) != 0 : random_.below(4) == 0;
        remaining_ = has_gap ? patience_ : 0;
        was_met_ = false;
    }

    // Whether the coming cycle is part of a gap.
    bool advance() {
        if (remaining_ == 0) return false;
        // The kernel may be waiting to write, which it does not tell. That must not cost so much each time.
        if (--remaining_ == 0 && !was_met_) patience_ = std::max(patience_ / 2, LEAST_PATIENCE);
        return true;
    }

    // A test has seen the gap.
    void meet() {
        patience_ = MOST_PATIENCE;
        end_soon();
    }

    void end_soon() {
        if (!was_met_) remaining_ = std::min(remaining_, random_.below(4));
        was_met_ = true;
    }

private:
    static constexpr uint64_t FIRST_VALUES = 4;
    // In cycles.
    static constexpr uint64_t LEAST_PATIENCE = 8, MOST_PATIENCE = 1024;

    Random& random_;
    uint64_t values_ = 0, remaining_ = 0, patience_ = MOST_PATIENCE;
    bool was_met_ = false;
};

}  // namespace rhls

#endif
