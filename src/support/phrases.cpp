#include "support/phrases.h"

#include <span>

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {

std::string count_of(std::size_t count, std::string_view noun) {
    return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_of(const std::vector<std::string>& items, std::string_view conjunction) {
    constexpr std::size_t longest = 12;
    if (items.size() < 2) return join(items, "");
    const std::size_t shown = items.size() > longest ? longest - 2 : items.size() - 1;
    const std::string last =
        items.size() > longest ? formatted("{} more", items.size() - shown) : items.back();
    return formatted("{} {} {}", join(std::span(items).first(shown), ", "), conjunction, last);
}

std::string number_ranges(const std::vector<int>& numbers) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0; first < numbers.size();) {
        std::size_t last = first;
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        ranges.push_back(last == first ? std::to_string(numbers[first])
                                       : formatted("{}-{}", numbers[first], numbers[last]));
        first = last + 1;
    }
    return join(ranges, ",");
}

std::string sentence(std::string text) {
    if (text.empty()) return text;
    // Device and transport names such as mlx5_0 and ibrc keep their spelling.
    const std::string_view word = first_word(text);
    const bool is_name = word.find_first_of("_0123456789/") != std::string_view::npos ||
                         word.starts_with("ib") || word.starts_with("lib") ||
                         is_one_of(word, {"ucx", "gpunetio", "gpunetio-gdaki", "gdrdrv", "sysfs"});
    if (!is_name && text.front() >= 'a' && text.front() <= 'z') text.front() += 'A' - 'a';
    if (text.back() != '.') text += '.';
    return text;
}

}  // namespace shmemtune
