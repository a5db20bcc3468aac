#include "report/html/blocks.h"

namespace shmemtune::html {

std::string markup_of(const Figure& figure) {
    return figure.as_text.lines.empty() ? "" : markup_of(figure.as_text);
}

}  // namespace shmemtune::html
