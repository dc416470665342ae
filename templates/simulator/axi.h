// An AXI4-Lite master and an AXI4 memory.
#ifndef RHLS_SIM_AXI_H
#define RHLS_SIM_AXI_H

#include <deque>

#include "bus_memory.h"

namespace rhls {

class AxiCommander final : public Commander, BusPort {
public:
    AxiCommander(Bench& bench, const StandardBus& bus) : BusPort(bench, bus) {}

    void begin(uint32_t offset, bool write, uint32_t value) override {
        put(write ? AWADDR : ARADDR, offset);
        put(WDATA, value);
        put(WSTRB, 15);
        owes_[0] = owes_[1] = write, owes_[2] = !write, busy_ = true;
        drive();
    }

    void clear() override {
        owes_[0] = owes_[1] = owes_[2] = busy_ = false;
        for (size_t signal : {AWVALID, WVALID, ARVALID, BREADY, RREADY}) put(signal, 0);
    }

    void sample() override {
        bool was_sent = !owes_[0] && !owes_[1] && !owes_[2];
        for (size_t channel = 0; channel < 3; channel++) owes_[channel] &= !(high(AWVALID + channel) && high(AWREADY + channel));
        require((busy_ && was_sent) || !(high(BVALID) || high(RVALID)), "an answer came before its request");
        if (high(RVALID) && high(RREADY)) answer = uint32_t(pin(RDATA).number()), busy_ = false;
        if (high(BVALID) && high(BREADY)) busy_ = false;
    }

    void drive() override {
        for (size_t channel = 0; channel < 3; channel++) {
            put(AWVALID + channel, owes_[channel] && (high(AWVALID + channel) || !stalls()));
        }
        for (size_t signal : {BREADY, RREADY}) put(signal, busy_ && !stalls());
    }

    bool busy() const override { return busy_; }

private:
    enum : size_t { AWVALID, WVALID, ARVALID, AWREADY, WREADY, ARREADY, AWADDR, ARADDR, WDATA, WSTRB, BVALID, BREADY, RVALID, RREADY, RDATA };

    // The write address, the write data and the read address.
    bool owes_[3] = {}, busy_ = false;
};

// Reads and writes keep no order between them: each takes effect at once or only with its answer.
class AxiMemory final : public Agent, BusPort {
public:
    AxiMemory(Bench& bench, const StandardBus& bus, BusMemory& memory) : BusPort(bench, bus), memory_(memory) {}

    void clear() override {
        reads_.clear(), writes_.clear(), beats_.clear(), responses_.clear();
        for (std::string& offer : offers_) offer.clear();
        for (size_t signal : {RVALID, BVALID}) put(signal, 0);
        for (size_t signal : {ARREADY, AWREADY, WREADY}) put(signal, 1);
    }

    void sample() override {
        watch(offers_[0], high(ARVALID), high(ARREADY), {ARADDR, ARLEN, ARID, ARSIZE});
        watch(offers_[1], high(AWVALID), high(AWREADY), {AWADDR, AWLEN, AWID, AWSIZE});
        watch(offers_[2], high(WVALID), high(WREADY), {WDATA, WSTRB, WLAST});
        if (high(ARVALID) && high(ARREADY)) {
            reads_.push_back(burst(ARVALID));
            if (!stalls()) carry_out(reads_.back(), false);
        }
        if (high(AWVALID) && high(AWREADY)) writes_.push_back(burst(AWVALID));
        if (high(WVALID) && high(WREADY)) {
            beats_.push_back({{pin(WDATA).bytes(), pin(WDATA).bytes() + bus_.beat_bytes}, bits_of(pin(WSTRB)), high(WLAST)});
        }
        if (!writes_.empty() && beats_.size() >= writes_.front().beats.size()) complete_write();

        read_taken_ = high(RVALID) && high(RREADY), response_taken_ = high(BVALID) && high(BREADY);
        if (read_taken_ && ++reads_.front().sent == reads_.front().beats.size()) reads_.pop_front();
        if (response_taken_) responses_.pop_front();
    }

    void drive() override {
        now_++;
        if (read_taken_ || !high(RVALID)) answer_read();
        if (response_taken_ || !high(BVALID)) answer_write();
        for (size_t signal : {ARREADY, AWREADY, WREADY}) put(signal, !stalls());
    }

    bool busy() const override {
        return high(ARVALID) || high(AWVALID) || high(WVALID) || reads_.size() + writes_.size() + beats_.size() + responses_.size();
    }

private:
    // The two address channels have their signals in the same order.
    enum : size_t {
        ARVALID, ARREADY, ARADDR, ARLEN, ARID, ARSIZE, ARBURST, AWVALID, AWREADY, AWADDR, AWLEN, AWID, AWSIZE, AWBURST,
        WVALID, WREADY, WDATA, WSTRB, WLAST, BVALID, BREADY, BID, BRESP, RVALID, RREADY, RID, RRESP, RDATA, RLAST,
    };
    static constexpr uint64_t DECERR = 3;

    struct Beat {
        std::vector<uint8_t> data;
        std::vector<bool> strobes;
        bool is_last = false, failed = false;
    };

    struct Burst {
        // `bytes` are those of each beat. Only a burst of one beat may have fewer than the bus.
        uint64_t address, bytes, id, due;
        std::vector<Beat> beats;
        size_t sent = 0;
        bool is_carried_out = false;
    };

    Burst burst(size_t channel) {
        auto number = [&](size_t signal) { return pin(channel + signal).number(); };
        uint64_t address = number(ARADDR), beats = number(ARLEN) + 1, bytes = 1u << number(ARSIZE);
        bool is_narrow = beats == 1 && bytes < bus_.beat_bytes;
        require((is_narrow || bytes == bus_.beat_bytes) && number(ARBURST) == 1, "a burst is not of whole beats in a row");
        require(address % bytes == 0, "a burst is not aligned");
        require(address % 4096 + beats * bytes <= 4096, "a burst crosses a boundary of 4 KiB");
        require(number(ARID) < bus_.clients, "a burst has an unknown ID");
        return {address, bytes, number(ARID), now_ + latency(), std::vector<Beat>(beats)};
    }

    void carry_out(Burst& burst, bool write) {
        if (std::exchange(burst.is_carried_out, true)) return;
        uintptr_t first = burst.address % bus_.beat_bytes, address = burst.address - first;
        std::vector<bool> lanes(bus_.beat_bytes);
        std::fill_n(lanes.begin() + first, burst.bytes, true);
        const std::vector<bool>* read_lanes = burst.bytes < bus_.beat_bytes ? &lanes : nullptr;
        for (Beat& beat : burst.beats) {
            beat.data.resize(bus_.beat_bytes);
            if (!write) bench_.noise.fill(beat.data.data(), beat.data.size());
            for (size_t at = 0; write && at < lanes.size(); at++) require(lanes[at] || !beat.strobes[at], "a strobe is outside its transfer");
            beat.failed = !memory_.transfer(bus_.first_bus + burst.id, address, beat.data, write ? &beat.strobes : read_lanes, write);
            address += bus_.beat_bytes;
        }
    }

    void complete_write() {
        Burst& burst = responses_.emplace_back(std::move(writes_.front()));
        writes_.pop_front();
        for (Beat& beat : burst.beats) {
            beat = std::move(beats_.front());
            beats_.pop_front();
            require(beat.is_last == (&beat == &burst.beats.back()), "`WLAST` does not mark the end of a burst");
        }
        burst.due = now_ + latency();
        // Writes keep their order among themselves.
        if (stalls()) for (Burst& earlier : responses_) carry_out(earlier, true);
    }

    void answer_read() {
        bool answers = !reads_.empty() && reads_.front().due <= now_ && !stalls();
        put(RVALID, answers);
        if (!answers) return pin(RDATA).scramble(bench_.noise);
        Burst& burst = reads_.front();
        carry_out(burst, false);
        const Beat& beat = burst.beats[burst.sent];
        pin(RDATA).drive(beat.data.data(), beat.data.size());
        put(RID, burst.id), put(RRESP, beat.failed ? DECERR : 0), put(RLAST, &beat == &burst.beats.back());
    }

    void answer_write() {
        bool answers = !responses_.empty() && responses_.front().due <= now_;
        put(BVALID, answers);
        if (!answers) return;
        Burst& burst = responses_.front();
        carry_out(burst, true);
        bool failed = std::any_of(burst.beats.begin(), burst.beats.end(), [](const Beat& beat) { return beat.failed; });
        put(BID, burst.id), put(BRESP, failed ? DECERR : 0);
    }

    BusMemory& memory_;
    uint64_t now_ = 0;
    std::deque<Burst> reads_, writes_, responses_;
    std::deque<Beat> beats_;
    std::string offers_[3];
    bool read_taken_ = false, response_taken_ = false;
};

}  // namespace rhls

#endif
