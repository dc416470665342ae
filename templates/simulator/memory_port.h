// The memory behind a request/response port.
#ifndef RHLS_SIM_MEMORY_PORT_H
#define RHLS_SIM_MEMORY_PORT_H

#include "ports.h"

namespace rhls {

// A request takes effect when it is taken; only the answer is late.
class Bus {
public:
    Bus(Bench& bench, size_t index) : Bus(bench, index, bench.model.buses[index], bench.pins) {}

    bool requesting() const { return valid_.high(); }
    bool waiting() const { return unanswered_ != 0; }
    std::string name() const {
        return members_.empty() ? "a memory port" : "the memory port of " + ticked(bench_.model.connections[members_[0]].name);
    }

    void clear() {
        std::fill(answers_.begin(), answers_.end(), NONE);
        unanswered_ = last_delay_ = 0;
        refused_.clear();
        read_valid_.set(false);
        write_done_.set(false);
        ready_.set(true);
    }

    // Just before the clock rises.
    void sample() {
        if (!refused_.empty() && (!valid_.high() || request() != refused_)) {
            throw Failure{RHLS_PROTOCOL, "a request on " + name() + " changed before it was taken"};
        }
        refused_.clear();
        if (!valid_.high()) return;
        if (ready_.high()) {
            take();
        } else {
            refused_ = request();
        }
    }

    // Just after.
    void drive() {
        if (++now_ == answers_.size()) now_ = 0;
        last_delay_ -= last_delay_ != 0;
        Answer answer = std::exchange(answers_[now_], NONE);
        unanswered_ -= answer != NONE;
        if (answer == READ) {
            read_data_.drive(&words_[now_ * word_bytes_], word_bytes_);
        } else if (read_valid_.high()) {
            read_data_.scramble(bench_.noise);
        }
        read_valid_.set(answer == READ);
        write_done_.set(answer == WRITE);
        if (bench_.options.stalls) ready_.set(bench_.stalls.below(4) != 0);
    }

private:
    enum Answer : uint8_t { NONE, READ, WRITE };
    // The most that a stall adds to the latency.
    static constexpr size_t JITTER = 16;

    Bus(Bench& bench, size_t index, const BusPins& bus, const std::vector<Pin>& pins)
        : bench_(bench), index_(index), channel_(bench.arguments.bus_channel(index)), word_bytes_(bus.word_bytes),
          follows_pointers_(bus.follows_pointers), valid_(pins[bus.request_valid]), ready_(pins[bus.request_ready]),
          address_(pins[bus.address]), strobe_(pins[bus.strobe]), read_valid_(pins[bus.read_valid]),
          read_data_(pins[bus.read_data]), write_(pins[bus.write]), write_data_(pins[bus.write_data]),
          write_done_(pins[bus.write_done]), answers_(bench.options.memory_latency + JITTER + 1, NONE),
          words_(answers_.size() * word_bytes_) {
        for (size_t member = 0; member < bench.model.connections.size; member++) {
            if (bench.model.connections[member].bus == index) members_.push_back(member);
        }
    }

    std::string request() const {
        std::string bytes;
        for (const Pin* pin : {&address_, &strobe_, &write_}) bytes.append(pin->bytes(), pin->bytes() + pin->size());
        if (write_.high()) bytes.append(write_data_.bytes(), write_data_.bytes() + write_data_.size());
        return bytes;
    }

    void take() {
        uintptr_t address = address_.number();
        if (address & (word_bytes_ - 1)) {
            throw Failure{RHLS_PROTOCOL, name() + " gave the address " + hex(address) + ", which is not that of a word"};
        }
        size_t delay = bench_.options.memory_latency;
        if (bench_.options.stalls && bench_.stalls.below(4) == 0) delay = 1 + bench_.stalls.below(delay + JITTER);
        last_delay_ = std::max(delay, last_delay_ + 1);
        size_t slot = now_ + last_delay_;
        if (slot >= answers_.size()) slot -= answers_.size();

        bool write = write_.high();
        uint8_t* word = &words_[slot * word_bytes_];
        answers_[slot] = write ? WRITE : READ;
        unanswered_++;
        if (write) {
            copy(word, write_data_.bytes(), std::min(word_bytes_, write_data_.size()));
        } else {
            bench_.noise.fill(word, word_bytes_);
        }
        each_run(strobe_, word_bytes_, [&](size_t first, size_t count) { access(address + first, word + first, count, write); });
    }

    bool allowed(uintptr_t address, size_t count, bool write) const {
        const Arguments& arguments = bench_.arguments;
        if (!follows_pointers_) {
            auto contains = [&](size_t member) { return arguments.contains(member, address, count, write); };
            return std::any_of(members_.begin(), members_.end(), contains);
        }
        for (size_t region = 0; region < arguments.regions().size; region++) {
            if (arguments.contains(region, address, count, write)) return true;
        }
        return arguments.extents() == Extents::DECLARED;
    }

    void access(uintptr_t address, uint8_t* bytes, size_t count, bool write) {
        Arguments& arguments = bench_.arguments;
        if (allowed(address, count, write) && arguments.transfer(channel_, address, bytes, count, write)) return;
        if (count > 1) {
            // Names the first byte that is out of reach.
            for (size_t i = 0; i < count; i++) access(address + i, bytes + i, 1, write);
            return;
        }
        arguments.stray_on_bus(index_, address, *bytes, write);
    }

    Bench& bench_;
    size_t index_;
    Channel channel_;
    size_t word_bytes_;
    bool follows_pointers_;
    std::vector<size_t> members_;
    Pin valid_, ready_, address_, strobe_, read_valid_, read_data_, write_, write_data_, write_done_;
    // A ring with one slot for each coming cycle.
    std::vector<Answer> answers_;
    std::vector<uint8_t> words_;
    size_t now_ = 0, unanswered_ = 0;
    // Cycles until the last answer.
    size_t last_delay_ = 0;
    // The request that was not taken in the last cycle, if any.
    std::string refused_;
};

}  // namespace rhls

#endif
