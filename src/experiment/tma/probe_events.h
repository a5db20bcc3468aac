#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shmemtune {

/// One line of probe/probe.cuh: `shmemtune-probe/1 KIND name=value...`.
struct ProbeEvent {
    std::string kind;
    std::map<std::string, std::string, std::less<>> fields;

    /// Empty, and -1, for a field that it lacks.
    [[nodiscard]] std::string text(std::string_view name) const;
    [[nodiscard]] long long number(std::string_view name) const;
};

class ProbeEvents {
public:
    /// From a launch's output, whatever its launcher puts before each line.
    explicit ProbeEvents(std::string_view output);

    [[nodiscard]] bool empty() const { return events_.empty(); }
    [[nodiscard]] std::vector<ProbeEvent> all(std::string_view kind) const;
    [[nodiscard]] std::vector<ProbeEvent> where(std::string_view kind, std::string_view name,
                                                std::string_view value) const;

private:
    std::vector<ProbeEvent> events_;
};

}  // namespace shmemtune
