#include "evidence/readers/line.h"

#include "support/error.h"

namespace shmemtune {

Line::Line(std::string_view content, const std::string& file_name, std::size_t line_number,
           const Origin& printed_by)
    : text(content),
      words(shmemtune::words(content)),
      file(file_name),
      number(line_number),
      origin(printed_by) {
    if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
        key = trim(text.substr(0, colon));
        value = trim(text.substr(colon + 1));
    }
}

const EvidenceRef& Line::cite() const {
    constexpr std::size_t longest = 200;
    if (!evidence_) {
        std::string excerpt = join(shmemtune::words(text.substr(0, 2 * longest)), " ");
        if (excerpt.size() > longest) excerpt.replace(longest, std::string::npos, "...");
        evidence_ = shmemtune::cite({file, number, printable(excerpt)});
    }
    return evidence_;
}

void Line::fail(const std::string& message) const {
    throw InputError(file, number, message);
}

}  // namespace shmemtune
