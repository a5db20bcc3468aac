#include "evidence/snapshot/privacy.h"

#include <re2/re2.h>

#include <functional>
#include <map>

#include "evidence/intake/paste.h"
#include "evidence/readers/allowed_variables.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using Replacer = std::function<std::string(const std::string&)>;

RE2::Options any_bytes() {
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);
    options.set_max_mem(std::int64_t{64} << 20);
    return options;
}

/// Replaces the first group of each match.
void replace_all(std::string& text, const RE2& pattern, const Replacer& replace) {
    std::string result;
    std::size_t done = 0;
    std::array<re2::StringPiece, 2> match;
    while (pattern.Match(text, done, text.size(), RE2::UNANCHORED, match.data(), 2)) {
        const auto start = static_cast<std::size_t>(match[1].data() - text.data());
        result.append(text, done, start - done).append(replace(std::string(match[1])));
        done = start + match[1].size();
    }
    text = result.append(text, done);
}

void replace_in(Captures& captures, const std::string& pattern, const Replacer& replace) {
    const RE2 compiled(pattern, any_bytes());
    for (Capture& capture : captures) {
        for (std::string* text : {&capture.source, &capture.text, &capture.host}) {
            replace_all(*text, compiled, replace);
        }
    }
}

/// Gives each distinct value a number, from 1.
class Numbering {
public:
    int operator()(const std::string& value) {
        return numbers_.try_emplace(lower(value), static_cast<int>(numbers_.size()) + 1)
            .first->second;
    }

private:
    std::map<std::string, int> numbers_;
};

using Aliases = std::map<std::string, std::string>;

Aliases find_names(Captures& captures) {
    Aliases aliases;
    Numbering hosts;
    Numbering users;
    const auto note = [&](Numbering& numbering, const char* kind) {
        return [&aliases, &numbering, kind](const std::string& name) {
            // These name nobody, and stand in text that the readers need.
            const std::string first = name.substr(0, name.find('.'));
            if (first.size() < 2 || is_digit(first[0]) ||
                is_one_of(first, {"root", "nvidia", "gpu", "node", "sys", "none", "unknown",
                                  "localhost", "cuda", "nvshmem"})) {
                return name;
            }
            aliases.try_emplace(first, formatted("{}{}", kind, numbering(first)));
            aliases.try_emplace(name, aliases[first]);
            return name;
        };
    };
    for (const Capture& capture : captures) {
        note(hosts, "host")(capture.host);
        std::vector<std::string> lines;
        for (const auto line : split(capture.text, '\n')) lines.emplace_back(line);
        if (!capture.host.empty() || !has_host_prefixes(lines)) continue;
        for (std::string_view line : lines)
            note(hosts, "host")(std::string(take_host_prefix(line)));
    }
    const std::string name = R"(([A-Za-z0-9][\w.-]*))";
    for (const auto* lead : {R"((?mi)\b(?:hostname|nodename|master_addr|session_id)[:=] *"?)",
                             R"(\w@)", R"((?m)^Linux )", R"(name="HostName" value=")"}) {
        replace_in(captures, lead + name, note(hosts, "host"));
    }
    for (const auto* lead : {R"((?mi)\b(?:effective_user|user|logname)[:=] *)",
                             R"(/(?:home|users?|Users|u|scratch)/)"}) {
        replace_in(captures, lead + name, note(users, "user"));
    }
    replace_in(captures, name + "@[A-Za-z]", note(users, "user"));
    return aliases;
}

void redact_names(Captures& captures) {
    const Aliases aliases = find_names(captures);
    replace_in(captures, R"(([A-Za-z0-9][\w.-]*))", [&](const std::string& word) {
        // A name can be a whole word, a domain's first label, or part of a file's name.
        if (const auto found = aliases.find(word); found != aliases.end()) return found->second;
        const auto breaks = [](char c) { return c == '.' || c == '-' || c == '_'; };
        for (std::size_t start = 0; start < std::min<std::size_t>(word.size(), 64); ++start) {
            if (start > 0 && !breaks(word[start - 1])) continue;
            for (std::size_t end = std::min(word.size(), start + 64); end > start; --end) {
                if (end < word.size() && !breaks(word[end])) continue;
                const auto found = aliases.find(word.substr(start, end - start));
                if (found != aliases.end())
                    return word.substr(0, start) + found->second + word.substr(end);
            }
        }
        return word;
    });
    replace_in(captures, R"((?i)NODELIST[:=] *(\S+))", [](const std::string&) { return "hosts"; });
}

std::string fake_ipv6(const std::string& address, int number) {
    if (istarts_with(address, "fe80"))
        return formatted("fe80:0000:0000:0000:0000:0000:0000:{:04x}", number);
    if (icontains(address, "0000:ffff:"))
        return formatted("0000:0000:0000:0000:0000:ffff:c612:{:04x}", number);
    return formatted("2001:0db8:0000:0000:0000:0000:0000:{:04x}", number);
}

void redact_identifiers(Captures& captures) {
    Numbering numbering;
    const auto hide = [&](const char* pattern,
                          const std::function<std::string(const std::string&, int)>& fake) {
        replace_in(captures, pattern, [&](const std::string& value) {
            const bool empty =
                value.find_first_not_of("0x:.-", istarts_with(value, "fe80") ? 4 : 0) ==
                std::string::npos;
            return empty ? value : fake(value, numbering(value) & 0xffff);
        });
    };
    hide(R"(\b([[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})\b)",
         [](auto&, int n) { return formatted("00000000-0000-0000-0000-{:012x}", n); });
    hide(
        R"(\b([[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4}){7}|[[:xdigit:]]{4}(?::[[:xdigit:]]{1,4})*::(?:[[:xdigit:]]{1,4}:)*[[:xdigit:]]{1,4})(?:[^\w:]|$))",
        fake_ipv6);
    hide(R"((?:^|[^\w:])([[:xdigit:]]{4}(?::[[:xdigit:]]{4}){3})(?:[^\w:]|$))",
         [](auto&, int n) { return formatted("0000:0000:0000:{:04x}", n); });
    hide(R"((?:\b|0x)([[:xdigit:]]{14,16})\b)",
         [](auto&, int n) { return formatted("{:016x}", n); });
    hide(R"(\b([[:xdigit:]]{2}(?::[[:xdigit:]]{2}){5,})\b)",
         [](auto&, int n) { return formatted("02:00:00:00:{:02x}:{:02x}", n >> 8, n & 0xff); });
    // After a hyphen or a letter, four numbers are a version.
    hide(R"((?:^|[^\w.-])((?:\d{1,3}\.){3}\d{1,3})\b)",
         [](auto&, int n) { return formatted("198.18.{}.{}", n >> 8, n & 0xff); });
    replace_in(captures, R"(Serial\w*" value="([^"]+))",
               [](const std::string&) { return "hidden"; });
}

}  // namespace

void drop_unlisted_variables(Captures& captures) {
    // At the start of a line the value runs to its end, as `env` prints it.
    const RE2 whole_line(R"((?m)^(?:[\w.\[\],<>-]+: ?)?([A-Z_][A-Za-z0-9_]*=.*)$)", any_bytes());
    const RE2 one_word(R"re((?:^|\s)([A-Z_][A-Z0-9_]+=(?:"[^"\n]*"|'[^'\n]*'|\S)*))re",
                       any_bytes());
    const RE2 proxy(R"((\w+_proxy=\S*))", any_bytes());
    const auto drop = [](const std::string& assignment) {
        const std::string_view name = assigned_name(assignment);
        const bool keep = is_allowed_variable(name) || contains(assignment, " NVSHMEM_");
        return keep ? assignment : std::string(name) + "=";
    };
    for (Capture& capture : captures) {
        for (const RE2* pattern : {&whole_line, &one_word, &proxy})
            replace_all(capture.text, *pattern, drop);
    }
}

void redact(Captures& captures) {
    for (Capture& capture : captures) capture.text = without_terminal_codes(capture.text);
    redact_names(captures);
    redact_identifiers(captures);
}

}  // namespace shmemtune
