// How far stages that run for ever are ahead of the native kernel, which does one round of each in a call.
#ifndef RHLS_SIM_LEAD_H
#define RHLS_SIM_LEAD_H

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compare.h"
#include "engine.h"

namespace rhls {

// The hardware gets each input value as soon as the program has written it. Each output value of the native kernel must
// then be the next of those that the hardware has given.
class Lead {
public:
    explicit Lead(const Model& model) : model_(model), streams_(model.argument_count) {}

    // Replaces the native streams in `regions` by what the hardware is to have. Says whether it has anything to do.
    bool offer(std::vector<rhls_region>& regions) {
        bool has_news = !std::exchange(has_run_, true);
        for (size_t index = 0; index < streams_.size(); index++) {
            if (!is_queue(model_.connections[index])) continue;
            Stream& stream = streams_[index];
            const uint8_t* native = static_cast<const uint8_t*>(regions[index].address);
            size_t bytes = regions[index].bytes;
            if (is_input(index) && bytes > stream.seen) {
                stream.values.insert(stream.values.end(), native + stream.seen, native + bytes);
                has_news = true;
            }
            stream.seen = bytes;
            regions[index] = {stream.values.data(), is_input(index) ? stream.values.size() : 0, true};
        }
        return has_news;
    }

    // After the hardware has run.
    void collect(const Outcome& outcome) {
        for (const std::string& line : lines_of(outcome.printed)) lines_.insert(line);
        for (size_t index = 0; index < streams_.size(); index++) {
            if (!is_queue(model_.connections[index])) continue;
            const uint8_t* first = static_cast<const uint8_t*>(outcome.streams[index].address);
            std::vector<uint8_t>& values = streams_[index].values;
            if (is_input(index)) values.clear();
            values.insert(values.end(), first, first + outcome.streams[index].bytes);
        }
    }

    // After the native kernel has run, and left `native` in stream argument `index`.
    std::optional<std::string> compare(size_t index, rhls_region native) {
        Stream& stream = streams_[index];
        size_t before = std::exchange(stream.seen, native.bytes);
        if (is_input(index)) return std::nullopt;

        const Connection& connection = model_.connections[index];
        const uint8_t* theirs = static_cast<const uint8_t*>(native.address);
        for (size_t at = before, size = connection.type->size; at < native.bytes; at += size, stream.matched += size) {
            std::string name = element_name(connection, stream.matched);
            if (stream.matched == stream.values.size()) return "the hardware has not written " + ticked(name);
            const uint8_t* ours = &stream.values[stream.matched];
            if (auto found = compare_values(name, *connection.type, ours, theirs + at)) return found;
        }
        return std::nullopt;
    }

    // The stages have no order among them, so each line need only have been printed.
    std::optional<std::string> compare_text(const std::string& native) {
        for (const std::string& line : lines_of(native)) {
            if (lines_.extract(line).empty()) return "the hardware has not printed \"" + line + "\"";
        }
        return std::nullopt;
    }

    // A message for each output that has more values in hardware than the native kernel has given so far.
    std::vector<std::string> surplus() const {
        std::vector<std::string> messages;
        for (size_t index = 0; index < streams_.size(); index++) {
            const Connection& connection = model_.connections[index];
            size_t bytes = streams_[index].values.size() - streams_[index].matched;
            if (!is_queue(connection) || is_input(index) || bytes == 0) continue;
            messages.push_back("the hardware has written " + std::to_string(bytes / connection.type->size) + " more values to " +
                               ticked(connection.name) + " than the native kernel; call that until its stages are done");
        }
        return messages;
    }

    void reset() {
        streams_.assign(streams_.size(), {});
        lines_.clear();
        has_run_ = false;
    }

private:
    struct Stream {
        // Of an input, those that the hardware has yet to take. Of an output, all that it has given.
        std::vector<uint8_t> values;
        // The bytes of the native stream that are accounted for.
        size_t seen = 0;
        // The bytes of an output that the native kernel has given too.
        size_t matched = 0;
    };

    bool is_input(size_t index) const { return model_.connections[index].stream.is_input; }

    const Model& model_;
    std::vector<Stream> streams_;
    std::multiset<std::string> lines_;
    bool has_run_ = false;
};

}  // namespace rhls

#endif
