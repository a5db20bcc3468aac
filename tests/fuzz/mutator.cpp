// Every input is text, and changes of whole lines, words and numbers get past a reader's first
// checks more often than libFuzzer's changes of bytes.
#include <cstdint>
#include <cstring>
#include <random>
#include <string>

#include "support/text.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using Random = std::minstd_rand;

const std::vector<std::string_view> odd_values = shmemtune::split(
    "0 0 1 -1 2 3 7 64 255 256 65536 2147483647 2147483648 -2147483648 4294967296 "
    "9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999 "
    "1e308 -1e308 1e-320 1e999 0.0 0.0000001 nan inf null true [] {} \"\" ",
    ' ');

struct Stretch {
    std::size_t start;
    std::size_t length;
};

/// The first run of such characters from a random place on, with what of it lies before.
Stretch some_run(std::string_view text, Random& random, bool (*belongs)(char)) {
    std::size_t start = random() % (text.size() + 1);
    while (start < text.size() && !belongs(text[start])) ++start;
    while (start > 0 && belongs(text[start - 1])) --start;
    std::size_t end = start;
    while (end < text.size() && belongs(text[end])) ++end;
    return {start, end - start};
}

Stretch some_lines(std::string_view text, Random& random) {
    const std::size_t start = some_run(text, random, [](char c) { return c != '\n'; }).start;
    std::size_t end = start;
    for (int count = random() % 4 == 0 ? 1 + random() % 12 : 1; count > 0; --count)
        end = std::min(text.find('\n', end), text.size() - 1) + 1;
    return {start, end - start};
}

/// What stands between a pair of brackets or quotes.
Stretch some_inside(std::string_view text, Random& random) {
    const std::size_t open = text.find_first_of("[{(\"", random() % (text.size() + 1));
    if (open == std::string_view::npos) return {0, 0};
    const char close = "]})\""[std::string_view("[{(\"").find(text[open])];
    std::size_t end = open + 1;
    for (int depth = 1; end < text.size(); ++end) {
        if (text[end] == close && --depth == 0) break;
        if (text[end] == text[open]) ++depth;
    }
    return {open + 1, end - open - 1};
}

Stretch some_word(std::string_view text, Random& random) {
    return some_run(text, random, shmemtune::is_name_character);
}

Stretch some_number(std::string_view text, Random& random) {
    return some_run(text, random, [](char c) { return shmemtune::is_digit(c) || c == '.'; });
}

/// Takes a part out of the text, or puts a part of the donor before it or in its place.
void graft(std::string& text, const std::string& donor, Random& random) {
    constexpr Stretch (*kinds[])(std::string_view, Random&){some_lines, some_lines, some_inside,
                                                            some_word, some_number};
    const auto pick = kinds[random() % std::size(kinds)];
    const Stretch here = pick(text, random);
    const Stretch there = pick(donor, random);
    const auto how = random() % 3;
    text.replace(here.start, how == 0 ? 0 : here.length, donor, there.start,
                 how == 1 ? 0 : there.length);
}

std::size_t give_back(const std::string& text, std::uint8_t* data, std::size_t room) {
    const std::size_t size = std::min(text.size(), room);
    std::memcpy(data, text.data(), size);
    return size;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
    Random random(seed);
    const auto kind = random() % 16;
    if (size < 3 || kind < 6) return LLVMFuzzerMutate(data, size, room);
    std::string text(data, data + size);
    if (kind == 6) {
        text[random() % 2] = static_cast<char>('a' + random() % 26);  // The command, or the format.
    } else if (kind < 11) {
        const Stretch number = some_number(text, random);
        text.replace(number.start, number.length, odd_values[random() % odd_values.size()]);
    } else {
        graft(text, std::string(text), random);
    }
    return give_back(text, data, room);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* other, std::size_t other_size,
                                                 std::uint8_t* out, std::size_t room,
                                                 unsigned seed) {
    if (size == 0 || other_size == 0) return 0;
    Random random(seed);
    std::string text(data, data + size);
    const std::string donor(other, other + other_size);
    if (random() % 4 == 0) {
        text += "\n" + donor.substr(std::min<std::size_t>(2, donor.size()));
    } else {
        graft(text, donor, random);
    }
    return give_back(text, out, room);
}
