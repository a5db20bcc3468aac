#include "report/html/blocks.h"
#include "report/html/drawings.h"
#include "report/html/markup.h"
#include "support/format.h"

namespace shmemtune::html {

std::string markup_of(const Figure& figure) {
    const Picture& picture = *figure.picture;
    const std::string drawing =
        std::visit([](const auto& content) { return drawing_of(content); }, picture.content);
    if (drawing.empty()) return "";
    return formatted("<figure>\n{}<figcaption>{}</figcaption></figure>\n", drawing,
                     prose(picture.caption));
}

}  // namespace shmemtune::html
