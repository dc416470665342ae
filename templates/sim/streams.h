// The far side of stream ports.
#ifndef RHLS_SIM_STREAMS_H
#define RHLS_SIM_STREAMS_H

#include "ports.h"

namespace rhls {

// A FIFO that has the caller's values, or takes the kernel's.
class Stream {
public:
    Stream(Bench& bench, size_t index)
        : bench_(bench), index_(index), connection_(bench.model.connections[index]),
          data_(bench.pins[connection_.stream.data]), possible_(bench.pins[connection_.stream.possible]),
          strobe_(bench.pins[connection_.stream.strobe]) {}

    size_t index() const { return index_; }
    bool moving() const { return strobe_.high(); }

    // The values that it has now.
    rhls_region contents() { return {bytes_.data() + oldest_, bytes_.size() - oldest_, true}; }

    // Whether it has a value that it does not show yet.
    bool holding_back() const { return connection_.stream.is_input && !possible_.high() && oldest_ < bytes_.size(); }

    void clear() const { possible_.set(false); }

    void load() {
        const rhls_region& region = bench_.arguments.regions()[index_];
        const uint8_t* first = static_cast<const uint8_t*>(region.address);
        bytes_.assign(first, first + region.bytes);
        oldest_ = 0;
    }

    // Just before the clock rises.
    void sample() {
        if (!moving()) return;
        if (!possible_.high()) {
            const char* fault = connection_.stream.is_input ? "read the empty stream " : "wrote the full stream ";
            throw Failure{RHLS_PROTOCOL, std::string("the hardware ") + fault + ticked(connection_.name)};
        }
        size_t size = connection_.type->size;
        moved_ = true;
        if (connection_.stream.is_input) {
            oldest_ += size;
        } else {
            bytes_.resize(bytes_.size() + size);
            data_.read(&bytes_.end()[-size], size, *connection_.type);
        }
    }

    // Just after.
    void drive() {
        if (!std::exchange(moved_, false) && possible_.high()) return;
        // A kernel that asks whether it would wait gives other results when it would.
        bool stalls = bench_.options.stalls && !connection_.stream.is_tested && bench_.stalls.below(3) == 0;
        possible_.set(!stalls && (!connection_.stream.is_input || oldest_ < bytes_.size()));
        if (!connection_.stream.is_input) return;
        if (possible_.high()) {
            data_.drive(&bytes_[oldest_], connection_.type->size);
        } else {
            data_.scramble(bench_.noise);
        }
    }

private:
    Bench& bench_;
    size_t index_;
    const Connection& connection_;
    Pin data_, possible_, strobe_;
    std::vector<uint8_t> bytes_;
    size_t oldest_ = 0;
    bool moved_ = false;
};

}  // namespace rhls

#endif
