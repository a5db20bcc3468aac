#include "cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <ostream>

#include "cli/flag_values.h"
#include "report/printers.h"
#include "support/error.h"
#include "support/format.h"
#include "support/output_file.h"

namespace shmemtune {
namespace {

std::vector<std::string_view> formats(Output::Sarif sarif) {
    std::vector<std::string_view> names{"text", "json", "markdown", "html"};
    if (sarif == Output::Sarif::offered) names.emplace_back("sarif");
    return names;
}

/// Before a long run, and not after it.
void require_place_for(const std::string& path, const Invocation& invocation) {
    const auto whole = [](const std::string& name) {
        std::error_code ignored;
        return std::filesystem::absolute(name, ignored).lexically_normal();
    };
    const std::string folder = whole(path).parent_path() / "";
    for (const char* makes_folder : {"--out", "--save"}) {
        const auto made = invocation.value(makes_folder);
        if (made && (whole(*made) / "").string().starts_with(folder)) return;
    }
    if (access(path.c_str(), F_OK) == 0 || access(folder.c_str(), W_OK) == 0) return;
    throw UserError(formatted("cannot write {}: {}", path, std::strerror(errno)));
}

}  // namespace

OptionGroup output_options(Output::Sarif sarif) {
    return {"Output",
            {with_choices({"--format", "FORMAT",
                           sarif == Output::Sarif::offered
                               ? "text (the default), json, markdown, html or sarif"
                               : "text (the default), json, markdown or html"},
                          formats(sarif)),
             {"-o,--output", "FILE", "Write the result to this file"}}};
}

Output::Output(const Invocation& invocation, Console& console, Sarif sarif)
    : console_(console),
      format_(static_cast<Format>(
          choice_index("--format", invocation.value("--format").value_or("text"), formats(sarif)))),
      path_(invocation.value("--output")) {
    if (path_ == "-") path_.reset();
    if (!path_) return;
    require_place_for(*path_, invocation);
    if (!invocation.has("--format") && path_->ends_with(".html"))
        console.err << "shmemtune: the result is text; `--format html` makes it a web page\n";
}

void Output::print(const std::function<Document()>& document,
                   const std::function<Json()>& json) const {
    const bool colour = console_.out_is_terminal && !path_ &&
                        !console_.environment.contains("NO_COLOR") &&
                        value_of(console_.environment, "TERM") != "dumb";
    switch (format_) {
        case Format::text: return write(print_text(document(), colour));
        case Format::markdown: return write(print_markdown(document()));
        case Format::html: return write(print_html(document(), "shmemtune " SHMEMTUNE_VERSION));
        case Format::json:
        case Format::sarif: return write(print_json(json()));
    }
}

void Output::write(const std::string& text) const {
    if (path_) return write_file(*path_, text);
    console_.out << text;
}

ExitStatus status_of(const Findings& findings, bool withheld) {
    if (withheld) return ExitStatus::withheld;
    return has_error(findings) ? ExitStatus::bad_news : ExitStatus::answered;
}

}  // namespace shmemtune
