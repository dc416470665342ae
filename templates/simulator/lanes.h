// Sends and receives the elements of an argument under a handshake, and follows those of a stream into its registers.
#ifndef RHLS_SIM_LANES_H
#define RHLS_SIM_LANES_H

#include "bus_memory.h"
#include "streams.h"

namespace rhls {

class Lane final : public Agent {
public:
    Lane(Bench& bench, const Adapter& adapter, bool sends)
        : Lane(bench, adapter, sends, sends ? adapter.from_software : adapter.to_software) {}

    // Begins a call.
    void start() {
        clear();
        is_active_ = true;
        drive();
    }

    void clear() override {
        count_ = 0;
        is_active_ = is_offered_ = false;
        (sends_ ? valid_ : ready_).set(false);
    }

    void sample() override {
        bool is_valid = !valid_.present() || valid_.high(), passes = is_valid && (!ready_.present() || ready_.high());
        if (!sends_) {
            if (is_offered_ && !is_valid) fail("took an element back");
            if (adapter_.may_retract && is_valid && !passes) fail("wrote to a full FIFO");
            is_offered_ = is_valid && !passes;
        }
        if (!passes || (sends_ && !is_offered_)) return;
        if (!sends_ && is_over()) fail("sent more than one value");
        Arguments& arguments = bench_.arguments;
        if (!sends_) data_.read(element_.data(), element_.size(), *type_);
        // A kernel takes a value that it may not use, and then the pointer need not be valid.
        if (!reach(arguments.connection_channel(adapter_.connection)) && (!sends_ || adapter_.kind == Adapter::ARRAY_LANES)) {
            arguments.leave({adapter_.connection, address(), !sends_});
            reach(NO_CHANNEL, true);
        }
        count_++;
        is_offered_ = false;
    }

    void drive() override {
        bool stalls = bench_.options.stalls && bench_.stalls.below(3) == 0;
        if (!sends_) return ready_.set(is_active_ && !stalls);
        if (is_offered_) return;
        is_offered_ = is_active_ && !is_over() && !(stalls && valid_.present());
        valid_.set(is_offered_);
        bool exists = is_offered_ && reach(NO_CHANNEL, bench_.arguments.extents() == Extents::DECLARED);
        exists ? data_.drive(element_.data(), element_.size()) : data_.scramble(bench_.noise);
    }

    bool busy() const override { return !sends_ && valid_.high(); }

private:
    Lane(Bench& bench, const Adapter& adapter, bool sends, const LanePins& pins)
        : bench_(bench), adapter_(adapter), connection_(bench.model.connections[adapter.connection]), sends_(sends),
          data_(bench.pins[pins.data]), valid_(bench.pins[pins.valid]), ready_(bench.pins[pins.ready]), type_(connection_.type) {
        while (adapter.kind == Adapter::ARRAY_LANES && type_->element) type_ = type_->element;
        element_.resize(type_->size ? type_->size : data_.size());
    }

    bool is_over() const { return adapter_.kind == Adapter::VALUE_LANES && count_ > 0; }
    uintptr_t address() const { return bench_.arguments.base(adapter_.connection) + count_ * element_.size(); }

    // Reads or writes the current element in host memory.
    bool reach(Channel channel, bool beyond_extent = false) {
        Arguments& arguments = bench_.arguments;
        if (connection_.shape == Connection::VALUE) {
            copy(element_.data(), reinterpret_cast<void*>(address()), element_.size());
            return true;
        }
        if (!beyond_extent && !arguments.contains(adapter_.connection, address(), element_.size(), !sends_)) return false;
        return arguments.transfer(channel, address(), element_.data(), element_.size(), !sends_);
    }

    [[noreturn]] void fail(const char* deed) const {
        throw Failure{RHLS_PROTOCOL, "the port of " + ticked(connection_.name) + " " + deed};
    }

    Bench& bench_;
    const Adapter& adapter_;
    const Connection& connection_;
    bool sends_;
    Pin data_, valid_, ready_;
    const Type* type_;
    std::vector<uint8_t> element_;
    size_t count_ = 0;
    bool is_active_ = false, is_offered_ = false;
};

// The registers of an input stream's port, which take values before the kernel reads them. Between calls the caller's
// stream has those values too, as it does in software.
class InputSlice {
public:
    InputSlice(Bench& bench, const Adapter& adapter, Stream& stream)
        : stream_(stream), held_(bench.pins[adapter.held]), forgets_(bench.pins[adapter.forgets]),
          size_(bench.model.connections[adapter.connection].type->size),
          is_volatile_(bench.model.connections[adapter.connection].is_volatile) {}

    Stream& stream() const { return stream_; }
    void clear() const { forgets_.set(false); }

    // Goes on after the values that the registers have kept. If the caller has taken those out of its stream, gives
    // false, and the registers lose them in the next cycle.
    bool resume() {
        bool is_same = !is_volatile_ && starts_with_kept(stream_.contents());
        if (is_same) stream_.seek(held_.number());
        forgets_.set(!is_same);
        is_in_call_ = true;
        return is_same;
    }

    void suspend() {
        if (!std::exchange(is_in_call_, false)) return;
        stream_.clear();
        // A variable is no queue, and is read anew in the next call.
        if (is_volatile_) return;
        stream_.seek(-ptrdiff_t(held_.number()));
        const uint8_t* first = static_cast<uint8_t*>(stream_.contents().address);
        kept_.assign(first, first + held_.number() * size_);
    }

private:
    bool starts_with_kept(const rhls_region& values) const {
        return kept_.size() == held_.number() * size_ && kept_.size() <= values.bytes &&
               std::equal(kept_.begin(), kept_.end(), static_cast<uint8_t*>(values.address));
    }

    Stream& stream_;
    Pin held_, forgets_;
    size_t size_;
    bool is_volatile_;
    std::vector<uint8_t> kept_;
    bool is_in_call_ = false;
};

}  // namespace rhls

#endif
