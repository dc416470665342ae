// The far side of stream ports.
#ifndef RHLS_SIM_STREAMS_H
#define RHLS_SIM_STREAMS_H

#include "gaps.h"
#include "ports.h"

namespace rhls {

// A FIFO that has the caller's values, or takes the kernel's. For a volatile value, each transfer is an access of it.
class Stream {
public:
    Stream(Bench& bench, size_t index)
        : bench_(bench), index_(index), connection_(bench.model.connections[index]),
          data_(bench.pins[connection_.stream.data]), possible_(bench.pins[connection_.stream.possible]),
          strobe_(bench.pins[connection_.stream.strobe]), gaps_(bench.stalls), element_(bench, index) {}

    size_t index() const { return index_; }
    const char* name() const { return connection_.name; }
    Gaps& gaps() { return gaps_; }
    bool is_output() const { return !connection_.stream.is_input; }
    bool moving() const { return strobe_.high(); }

    // The values that it has now.
    rhls_region contents() { return {bytes_.data() + oldest_, bytes_.size() - oldest_, true}; }

    // The kernel has found it empty in the cycle that was last sampled.
    void note_gap() { unread_at_gap_ = is_output() ? 0 : unread_; }

    // Whether the kernel has left values here since a gap made it look empty. It asks only once.
    bool was_left_at_gap() { return std::exchange(unread_at_gap_, 0) == contents().bytes && contents().bytes > 0; }

    // Skips values of an input, or takes them back.
    void seek(ptrdiff_t values) { oldest_ += values * connection_.type->size; }

    // Whether it has a value, or room, that it does not show yet.
    bool holding_back() const { return possible_.present() && !possible_.high() && is_able(); }

    // While it is held, an input shows none of its values.
    void hold(bool is_held) { is_held_ = is_held; }

    void clear() const { possible_.set(false); }

    void load() {
        const rhls_region& region = bench_.arguments.regions()[index_];
        const uint8_t* first = static_cast<const uint8_t*>(region.address);
        if (is_queue(connection_)) bytes_.assign(first, first + region.bytes);
        oldest_ = unread_at_gap_ = 0;
        // The program may itself have taken the value that the last call left on show.
        if (is_queue(connection_) && !is_output() && possible_.high()) {
            possible_.set(!bytes_.empty());
            if (!bytes_.empty()) data_.drive(bytes_.data(), connection_.type->size);
        }
        if (has_long_gaps()) gaps_.begin_call();
    }

    // For a driver, which makes no calls that could load it.
    void add(const rhls_region& values) {
        const uint8_t* first = static_cast<const uint8_t*>(values.address);
        bytes_.insert(bytes_.end(), first, first + values.bytes);
    }

    // Likewise. What it gives lasts until the next use.
    rhls_region take() {
        taken_ = std::exchange(bytes_, {});
        return {taken_.data(), taken_.size(), true};
    }

    // At the start of each cycle.
    void refresh() {
        if (connection_.is_volatile && connection_.stream.is_input && possible_.high()) element_.show(data_);
    }

    // Just before the clock rises.
    void sample() {
        unread_ = bytes_.size() - oldest_;
        if (!moving()) return;
        if (!possible_.high()) {
            const char* fault = connection_.stream.is_input ? "read the empty stream " : "wrote the full stream ";
            throw Failure{RHLS_PROTOCOL, std::string("the hardware ") + fault + ticked(connection_.name)};
        }
        size_t size = connection_.type->size;
        moved_ = true;
        if (has_long_gaps()) gaps_.plan();
        if (connection_.is_volatile) return connection_.stream.is_input ? element_.take() : element_.store(data_);
        bench_.arguments.trace().note_progress();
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
        bool stalls = has_long_gaps() ? gaps_.advance() : bench_.options.stalls && bench_.stalls.below(3) == 0;
        possible_.set(!stalls && is_able());
        if (!connection_.stream.is_input) return;
        if (!possible_.high()) {
            data_.scramble(bench_.noise);
        } else if (connection_.is_volatile) {
            element_.show(data_);
        } else {
            data_.drive(&bytes_[oldest_], connection_.type->size);
        }
    }

private:
    bool is_able() const { return is_output() || connection_.is_volatile || (!is_held_ && oldest_ < bytes_.size()); }
    bool has_long_gaps() const { return bench_.options.stalls && connection_.stream.is_tested; }

    Bench& bench_;
    size_t index_;
    const Connection& connection_;
    Pin data_, possible_, strobe_;
    Gaps gaps_;
    Element element_;
    std::vector<uint8_t> bytes_, taken_;
    size_t oldest_ = 0, unread_ = 0, unread_at_gap_ = 0;
    bool moved_ = false, is_held_ = false;
};

}  // namespace rhls

#endif
