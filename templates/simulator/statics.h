// The native kernel's private variables and constants, of which the hardware has its own copies.
#ifndef RHLS_SIM_STATICS_H
#define RHLS_SIM_STATICS_H

#include <map>
#include <vector>

#include "unset.h"

namespace rhls {

class Statics {
public:
    // The variable must still have its initial value.
    void add(uint8_t* address, size_t bytes, bool is_constant) {
        if (bytes == 0) return;
        uint8_t* end = address + bytes;
        by_end_[reinterpret_cast<uintptr_t>(end)] = {address, {address, is_constant ? address : end}};
    }

    bool contains(uintptr_t address) const {
        auto next = by_end_.upper_bound(address);
        return next != by_end_.end() && reinterpret_cast<uintptr_t>(next->second.address) <= address;
    }

    void restore() const {
        for (const auto& [end, variable] : by_end_) {
            std::copy(variable.initial.begin(), variable.initial.end(), variable.address);
            unset_fill(reinterpret_cast<uintptr_t>(variable.address), variable.initial.size(), 0);
        }
    }

private:
    struct Variable {
        uint8_t* address;
        // Empty for a constant.
        std::vector<uint8_t> initial;
    };

    std::map<uintptr_t, Variable> by_end_;
};

}  // namespace rhls

#endif
