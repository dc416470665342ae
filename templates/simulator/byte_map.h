// A record for each byte of the address space that a call touches.
#ifndef RHLS_SIM_BYTE_MAP_H
#define RHLS_SIM_BYTE_MAP_H

#include <cstdint>
#include <unordered_map>

namespace rhls {

// Every byte starts as `Cell{}`.
template <class Cell>
class ByteMap {
public:
    static constexpr size_t BLOCK = 128;

    Cell& operator[](uintptr_t address) {
        Recent& recent = recent_[address / BLOCK % RECENT];
        if (recent.block == nullptr || recent.number != address / BLOCK) {
            recent = {address / BLOCK, &blocks_[address / BLOCK]};
        }
        return recent.block->cells[address % BLOCK];
    }

    Cell get(uintptr_t address) const {
        auto found = blocks_.find(address / BLOCK);
        return found == blocks_.end() ? Cell{} : found->second.cells[address % BLOCK];
    }

    // Visits at least the bytes that were touched, in no order.
    template <class Visit>
    void each(Visit visit) const {
        for (const auto& [number, block] : blocks_) {
            for (size_t i = 0; i < BLOCK; i++) visit(number * BLOCK + i, block.cells[i]);
        }
    }

    void clear() {
        for (const auto& entry : blocks_) recent_[entry.first % RECENT] = {};
        blocks_.clear();
    }

private:
    struct Block {
        Cell cells[BLOCK] = {};
    };
    struct Recent {
        uintptr_t number;
        Block* block;
    };
    // A prime, so that arrays a power of two apart do not evict each other.
    static constexpr size_t RECENT = 1021;

    std::unordered_map<uintptr_t, Block> blocks_;
    Recent recent_[RECENT] = {};
};

}  // namespace rhls

#endif
