// The accesses that the hardware makes in one call, on the ports where the source has volatile ones.
#ifndef RHLS_SIM_TRACE_H
#define RHLS_SIM_TRACE_H

#include <vector>

#include "overlay.h"

namespace rhls {

class Trace {
public:
    struct Access {
        uintptr_t address;
        uint64_t cycle;
        // Where its bytes start in `data_`.
        size_t data;
        uint32_t bytes;
        bool writes;

        bool covers(uintptr_t byte) const { return byte - address < bytes; }
    };

    struct Cell {
        Channel channel;
        // Whether other channels have reached it too.
        bool is_shared;
        // What the last read gave, unless there has been a write since.
        bool is_known;
        uint8_t value;
    };

    void clear() {
        by_channel_.clear();
        data_.clear();
        cells_.clear();
        count_ = repeats_ = 0;
        last_write_ = {};
    }

    void set_cycle(uint64_t cycle) { cycle_ = cycle; }

    void add(Channel channel, uintptr_t address, const uint8_t* bytes, size_t count, bool writes) {
        bool is_repeat = true;
        for (size_t i = 0; i < count; i++) {
            Cell& cell = cells_[address + i];
            is_repeat &= cell.is_known && cell.value == bytes[i];
            cell = {channel, cell.is_shared || (cell.channel != NO_CHANNEL && cell.channel != channel), !writes, bytes[i]};
        }
        (writes ? last_write_ : last_read_) = {channel, address};
        if (!writes) repeats_ = is_repeat ? repeats_ + 1 : 0;
        if (++count_ > MOST_ACCESSES) return;
        if (by_channel_.size() <= channel) by_channel_.resize(channel + 1);
        by_channel_[channel].push_back({address, cycle_, data_.size(), uint32_t(count), writes});
        data_.insert(data_.end(), bytes, bytes + count);
    }

    // The hardware has used another port, so it is not just waiting.
    void note_progress() { repeats_ = 0; }

    struct Place {
        Channel channel;
        uintptr_t address;
    };

    // How many reads in a row have found nothing new.
    uint64_t repeats() const { return repeats_; }
    Place last_read() const { return last_read_; }
    // Its channel is NO_CHANNEL if there has been none.
    Place last_write() const { return last_write_; }

    // False if there were too many accesses to keep.
    bool is_complete() const { return count_ <= MOST_ACCESSES; }
    const std::vector<std::vector<Access>>& by_channel() const { return by_channel_; }
    Cell cell(uintptr_t address) const { return cells_.get(address); }
    uint8_t byte(const Access& access, uintptr_t address) const { return data_[access.data + (address - access.address)]; }

    static constexpr size_t MOST_ACCESSES = 1 << 23;

private:
    std::vector<std::vector<Access>> by_channel_;
    std::vector<uint8_t> data_;
    ByteMap<Cell> cells_;
    uint64_t cycle_ = 0, count_ = 0, repeats_ = 0;
    Place last_read_ = {}, last_write_ = {};
};

}  // namespace rhls

#endif
