#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/command.h"
#include "model/finding.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

/// Where a result goes, and in which form. It checks its flags before any work is done.
class Output {
public:
    enum class Sarif { refused, offered };

    Output(const Invocation& invocation, Console& console, Sarif sarif = Sarif::refused);

    /// If so, the JSON that `print` is given must be a SARIF log.
    [[nodiscard]] bool is_sarif() const { return format_ == Format::sarif; }
    [[nodiscard]] bool is_text() const { return format_ == Format::text; }

    /// As it is, for a result that another program reads.
    void write(const std::string& text) const;

    /// Only the form that is asked for is made.
    void print(const std::function<Document()>& document, const std::function<Json()>& json) const;

private:
    enum class Format { text, json, markdown, html, sarif };

    Console& console_;
    Format format_;
    std::optional<std::string> path_;
};

OptionGroup output_options(Output::Sarif sarif = Output::Sarif::refused);

ExitStatus status_of(const Findings& findings, bool withheld);

}  // namespace shmemtune
