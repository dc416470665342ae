// Runs calls of one kernel's hardware.
#ifndef RHLS_SIM_ENGINE_H
#define RHLS_SIM_ENGINE_H

#include <memory>

#include "arguments.h"

namespace rhls {

class Hardware;

struct Outcome {
    rhls_status status = RHLS_DONE;
    uint32_t trap_site = 0;
    uint64_t cycles = 0;
    std::string message;
    // As `rhls_outcome` has it.
    std::string note;
    std::string printed;
    // If there are streams, one for each connection: the values that it is left with.
    std::vector<rhls_region> streams;
    // The most values that each queue has held since power-on, if that has risen in this call.
    std::vector<uint64_t> fills;
};

class Engine {
public:
    Engine(const Model& model, const rhls_options& options);
    ~Engine();

    void reset();
    // An FST file cannot be read before this, or the engine's end. Later calls are not recorded.
    void close_waveform();
    const Outcome& call(const rhls_call& call, Extents extents);
    const Outcome& access(const rhls_access& access);
    // The memory of the last call, which must not have ended with RHLS_SETUP.
    Arguments& arguments();

private:
    // Powers the hardware on if need be, and turns what `work` throws into the outcome.
    template <class Work>
    void attempt(Work work);

    const Model& model_;
    std::string waveform_;
    rhls_options options_;
    // Built by the first call.
    std::unique_ptr<Hardware> hardware_;
    Outcome outcome_;
};

}  // namespace rhls

#endif
