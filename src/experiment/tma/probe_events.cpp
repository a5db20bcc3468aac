#include "experiment/tma/probe_events.h"

#include <charconv>

#include "support/text.h"

namespace shmemtune {

std::string ProbeEvent::text(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
}

long long ProbeEvent::number(std::string_view name) const {
    const std::string digits = text(name);
    long long value = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
}

ProbeEvents::ProbeEvents(std::string_view output) {
    constexpr std::string_view marker = "shmemtune-probe/1 ";
    for (std::size_t at = output.find(marker); at != std::string_view::npos;) {
        const std::size_t start = at + marker.size();
        at = output.find(marker, start);
        const std::size_t end = std::min(at, output.find('\n', start));
        ProbeEvent event;
        for (const std::string_view word : words(output.substr(start, end - start), " \r")) {
            const std::size_t equals = word.find('=');
            if (event.kind.empty()) event.kind = word;
            if (equals != std::string_view::npos)
                event.fields.emplace(word.substr(0, equals), word.substr(equals + 1));
        }
        events_.push_back(std::move(event));
    }
}

std::vector<ProbeEvent> ProbeEvents::all(std::string_view kind) const {
    std::vector<ProbeEvent> found;
    for (const ProbeEvent& event : events_) {
        if (event.kind == kind) found.push_back(event);
    }
    return found;
}

std::vector<ProbeEvent> ProbeEvents::where(std::string_view kind, std::string_view name,
                                           std::string_view value) const {
    std::vector<ProbeEvent> found = all(kind);
    std::erase_if(found, [&](const ProbeEvent& event) { return event.text(name) != value; });
    return found;
}

}  // namespace shmemtune
