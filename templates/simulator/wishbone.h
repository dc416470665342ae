// A classic Wishbone master and memory.
#ifndef RHLS_SIM_WISHBONE_H
#define RHLS_SIM_WISHBONE_H

#include "bus_memory.h"

namespace rhls {

class WishbonePort : protected BusPort {
protected:
    using BusPort::BusPort;
    enum : size_t { CYC, STB, WE, ADR, SEL, DAT_W, DAT_R, ACK, ERR };
};

class WishboneCommander final : public Commander, WishbonePort {
public:
    WishboneCommander(Bench& bench, const StandardBus& bus) : WishbonePort(bench, bus) {}

    void begin(uint32_t offset, bool write, uint32_t value) override {
        put(ADR, offset / 4), put(WE, write), put(DAT_W, value), put(SEL, 15);
        busy_ = true;
        drive();
    }

    void clear() override {
        busy_ = false;
        drive();
    }

    void sample() override {
        require(!high(ERR) && (busy_ || !high(ACK)), "an answer came with no request");
        if (high(ACK)) answer = uint32_t(pin(DAT_R).number()), busy_ = false;
    }

    void drive() override { put(CYC, busy_), put(STB, busy_); }
    bool busy() const override { return busy_; }

private:
    bool busy_ = false;
};

class WishboneMemory final : public Agent, WishbonePort {
public:
    WishboneMemory(Bench& bench, const StandardBus& bus, BusMemory& memory)
        : WishbonePort(bench, bus), memory_(memory), beat_(bus.beat_bytes) {}

    void clear() override {
        wait_ = 0;
        offer_.clear();
        put(ACK, 0), put(ERR, 0);
    }

    void sample() override {
        bool ends = high(ACK) || high(ERR);
        watch(offer_, busy(), ends, {WE, ADR, SEL, DAT_W});
        if (!busy() || ends || wait_ > 0) return;
        wait_ = latency();
        uintptr_t address = pin(ADR).number() * bus_.beat_bytes;
        std::vector<bool> selects = bits_of(pin(SEL));
        high(WE) ? copy(beat_.data(), pin(DAT_W).bytes(), beat_.size()) : bench_.noise.fill(beat_.data(), beat_.size());
        size_t first = std::find(selects.begin(), selects.end(), true) - selects.begin();
        succeeded_ = memory_.transfer(memory_.bus_of(bus_, address + first), address, beat_, &selects, high(WE));
    }

    void drive() override {
        bool answers = wait_ > 0 && --wait_ == 0;
        put(ACK, answers && succeeded_), put(ERR, answers && !succeeded_);
        answers ? pin(DAT_R).drive(beat_.data(), beat_.size()) : pin(DAT_R).scramble(bench_.noise);
    }

    bool busy() const override { return high(CYC) && high(STB); }

private:
    BusMemory& memory_;
    std::vector<uint8_t> beat_;
    std::string offer_;
    uint64_t wait_ = 0;
    bool succeeded_ = false;
};

}  // namespace rhls

#endif
