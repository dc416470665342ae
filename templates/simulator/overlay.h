// Host memory as the hardware sees it: reads cannot crash, and writes are held back.
#ifndef RHLS_SIM_OVERLAY_H
#define RHLS_SIM_OVERLAY_H

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "byte_map.h"
#include "pin.h"

namespace rhls {

// Tells mapped pages from others without faulting: a system call given a bad buffer just fails.
class PageProbe {
public:
    bool readable(uintptr_t address, size_t count) {
        if (address + count < address) return false;
        for (uintptr_t page = address / PAGE; page <= (address + count - 1) / PAGE; page++) {
            if (!readable_page(page)) return false;
        }
        return true;
    }

    // The program may have mapped or unmapped memory.
    void forget() { std::fill(std::begin(known_), std::end(known_), 0); }

private:
    bool readable_page(uintptr_t page) {
        if (page == 0) return false;
        uintptr_t& known = known_[page % KNOWN];
        if (known == page) return true;
        // The program may close a pipe that is kept, or give its number to a file.
        int ends[2];
        if (pipe(ends) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
        bool mapped = write(ends[1], reinterpret_cast<void*>(page * PAGE), 1) == 1;
        for (int end : ends) close(end);
        if (!mapped) return false;
        known = page;
        return true;
    }

    // No platform has smaller pages.
    static constexpr size_t PAGE = 4096;
    static constexpr size_t KNOWN = 1021;

    uintptr_t known_[KNOWN] = {};
};

// A set of ports whose accesses keep their order: one argument's wires or RAM, or one bus.
using Channel = uint16_t;
constexpr Channel NO_CHANNEL = 0;

// A byte that was written through one channel and accessed through another.
struct Conflict {
    Channel writer, other;
    bool both_wrote;
    uintptr_t address;
};

class Overlay {
public:
    struct Cell {
        uint8_t value;
        bool written;
        // If it is written, what host memory held at that time.
        uint8_t under;
        // Whether others have changed it since the hardware last wrote it, so that `value` is theirs.
        bool overtaken;
        Channel writer;
        // Two are enough to hold one that differs from any writer.
        Channel readers[2];
    };

    // Says that others may write host memory during a call.
    void expect_changes() { may_change_ = true; }

    // Others have written this byte of host memory.
    void overtake(uintptr_t address) {
        Cell& cell = cells_[address];
        cell.overtaken = cell.written;
        cell.value = cell.under = *reinterpret_cast<const volatile uint8_t*>(address);
    }

    // Looks for such writes among all the bytes that the hardware has written.
    void notice_changes() {
        if (may_change_) cells_.each([&](uintptr_t address, const Cell& cell) { notice_change(address, cell); });
    }

    // False if the memory is not mapped.
    bool read(Channel channel, uintptr_t address, uint8_t* to, size_t count) {
        if (!probe_.readable(address, count)) return false;
        for (size_t i = 0; i < count; i++) {
            Cell& cell = cells_[address + i];
            if (may_change_) notice_change(address + i, cell);
            to[i] = cell.written ? cell.value : *reinterpret_cast<const uint8_t*>(address + i);
            if (channel == NO_CHANNEL) continue;
            note(cell.writer, channel, false, address + i);
            if (cell.readers[0] != channel) {
                cell.readers[1] = cell.readers[0];
                cell.readers[0] = channel;
            }
        }
        return true;
    }

    bool write(Channel channel, uintptr_t address, const uint8_t* from, size_t count) {
        if (!probe_.readable(address, count)) return false;
        for (size_t i = 0; i < count; i++) {
            Cell& cell = cells_[address + i];
            note(channel, cell.writer, true, address + i);
            for (Channel reader : cell.readers) note(channel, reader, false, address + i);
            cell.value = from[i];
            cell.written = true;
            cell.under = *reinterpret_cast<const volatile uint8_t*>(address + i);
            cell.overtaken = false;
            cell.writer = channel;
        }
        return true;
    }

    bool readable(uintptr_t address, size_t count) { return probe_.readable(address, count); }
    const ByteMap<Cell>& cells() const { return cells_; }
    // The first of each kind for each pair of channels.
    const std::vector<Conflict>& conflicts() const { return conflicts_; }

    void commit() const {
        cells_.each([](uintptr_t address, const Cell& cell) {
            if (cell.written) *reinterpret_cast<uint8_t*>(address) = cell.value;
        });
    }

    void clear() {
        cells_.clear();
        conflicts_.clear();
        probe_.forget();
    }

private:
    void notice_change(uintptr_t address, const Cell& cell) {
        if (cell.written && cell.under != *reinterpret_cast<const volatile uint8_t*>(address)) overtake(address);
    }

    void note(Channel writer, Channel other, bool both_wrote, uintptr_t address) {
        if (writer == other || writer == NO_CHANNEL || other == NO_CHANNEL) return;
        for (const Conflict& known : conflicts_) {
            if (known.writer == writer && known.other == other && known.both_wrote == both_wrote) return;
        }
        conflicts_.push_back({writer, other, both_wrote, address});
    }

    ByteMap<Cell> cells_;
    std::vector<Conflict> conflicts_;
    PageProbe probe_;
    bool may_change_ = false;
};

}  // namespace rhls

#endif
