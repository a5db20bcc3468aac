#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/command.h"
#include "model/finding.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

OptionGroup output_options();

/// Where a result goes, and in which form. It checks its flags before any work is done.
class Output {
public:
    Output(const Invocation& invocation, Console& console);

    /// Only the form that is asked for is made.
    void print(const std::function<Document()>& document, const std::function<Json()>& json) const;

private:
    enum class Format { text, json, markdown };

    Console& console_;
    Format format_;
    std::optional<std::string> path_;
};

ExitStatus status_of(const Findings& findings, bool withheld);

}  // namespace shmemtune
