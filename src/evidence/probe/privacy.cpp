#include "evidence/probe/privacy.h"

#include <re2/re2.h>

#include <functional>
#include <map>
#include <set>

#include "evidence/intake/intake.h"
#include "evidence/readers/allowed_variables.h"
#include "evidence/readers/paste.h"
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

using Aliases = std::map<std::string, std::string, std::less<>>;

/// Whether a name could identify someone, and is not a word that the readers need.
bool is_personal(const std::string& name) {
    return name.size() >= 2 && std::ranges::any_of(name, is_letter) &&
           !is_one_of(name, {"root", "nvidia", "gpu", "node", "sys", "none", "unknown", "unset",
                             "localhost", "cuda", "nvshmem", "uid", "efa", "cxi", "ucx"});
}

std::vector<Node> nodes_in(const Captures& captures) {
    Intake intake;
    for (const Capture& capture : captures) intake.read(capture);
    return intake.nodes();
}

Aliases find_names(Captures& captures, const std::string& own_user) {
    const std::vector<Node> nodes = nodes_in(captures);
    // `ip link` prints "ib0.8001@ib0", which looks like a user at a host.
    std::set<std::string> devices;
    for (const Node& node : nodes) {
        for (const Nic& nic : node.nics) {
            devices.insert(nic.name);
            for (const auto& [number, port] : nic.ports) devices.insert(port.netdev);
        }
    }
    Aliases aliases;
    Numbering hosts;
    Numbering users;
    const auto note = [&](Numbering& numbering, const char* kind) {
        return [&aliases, &devices, &numbering, kind](const std::string& name) {
            const std::string first = name.substr(0, name.find('.'));
            if (!is_personal(first) || devices.contains(name) || devices.contains(first))
                return name;
            aliases.try_emplace(first, formatted("{}{}", kind, numbering(first)));
            aliases.try_emplace(name, aliases[first]);
            return name;
        };
    };
    for (const Node& node : nodes) note(hosts, "host")(node.hostname);
    const std::string name = R"(([A-Za-z0-9][\w.-]*))";
    for (const auto* lead : {R"((?mi)(?:\b|_)(?:hostname|nodename|master_addr|session_id)[:=] *"?)",
                             R"(\w@)", R"((?m)^Linux )", R"(name="HostName" value=")"}) {
        replace_in(captures, lead + name, note(hosts, "host"));
    }
    // The log lines of NVSHMEM and NCCL, and those of Open MPI and UCX.
    replace_in(captures, name + R"(:\d+:\d+ \[\d)", note(hosts, "host"));
    replace_in(captures, R"(\[)" + name + R"(:\d{3,}[\]: ])", note(hosts, "host"));
    for (const auto* lead : {R"((?mi)(?:\b|_)(?:user|username|logname)[:=] *"?)",
                             R"(/(?:home|users?|Users|u|scratch)/)"}) {
        replace_in(captures, lead + name, note(users, "user"));
    }
    replace_in(captures, name + R"(@\d*[A-Za-z])", note(users, "user"));
    note(users, "user")(own_user);
    return aliases;
}

/// A name can be a whole word, a domain's first label, or part of a file's name.
std::string with_aliases(const std::string& word, const Aliases& aliases) {
    constexpr std::size_t longest_name = 255;
    constexpr std::size_t most_parts = 16;
    std::vector<std::size_t> ends;
    for (std::size_t i = 0; i <= word.size(); ++i) {
        if (i == word.size() || word[i] == '.' || word[i] == '-' || word[i] == '_')
            ends.push_back(i);
    }
    std::string result;
    for (std::size_t first = 0; first < ends.size(); ++first) {
        const std::size_t start = first == 0 ? 0 : ends[first - 1] + 1;
        std::string_view part = std::string_view(word).substr(start, ends[first] - start);
        for (std::size_t last = std::min(ends.size(), first + most_parts); last-- > first;) {
            const std::size_t length = ends[last] - start;
            if (length > longest_name) continue;
            const auto found = aliases.find(std::string_view(word).substr(start, length));
            if (found == aliases.end()) continue;
            part = found->second;
            first = last;
            break;
        }
        result.append(part).append(word, ends[first], 1);
    }
    return result;
}

void redact_names(Captures& captures, const std::string& own_user) {
    const Aliases aliases = find_names(captures, own_user);
    replace_in(captures, R"(([A-Za-z0-9][\w.-]*))",
               [&](const std::string& word) { return with_aliases(word, aliases); });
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
    hide(R"(\benx([[:xdigit:]]{12})\b)",
         [](auto&, int n) { return formatted("02000000{:04x}", n); });
    // After a hyphen, a letter or one of these words, four numbers are a version.
    hide(
        R"((?i)(?:^|[^\w.-])((?:(?:libfabric|fi_info|version|fw_ver)[:/\t ]+)?(?:\d{1,3}\.){3}\d{1,3})\b)",
        [](const std::string& value, int n) {
            return is_digit(value.front()) ? formatted("198.18.{}.{}", n >> 8, n & 0xff) : value;
        });
    replace_in(captures, R"(Serial\w*" value="([^"]+))",
               [](const std::string&) { return "hidden"; });
}

/// The forms of YAML, JSON, programs and Dockerfiles. Each pattern's group starts with the name.
void drop_unlisted_entries(Captures& captures) {
    static const std::string value = R"re((?:"[^"\n]*"|'[^'\n]*'|[^\s}]+)))re";
    static const std::string name = "([A-Z][A-Z0-9]*_[A-Z0-9_]+";
    static const std::array<RE2, 5> patterns{{
        {"(?m)^[ \t-]*" + name + ": +" + value, any_bytes()},
        {R"(["'])" + name + R"(["'](?::|\] *=) *)" + value, any_bytes()},
        {R"(["'])" + name + R"(=[^"'\n]*))", any_bytes()},
        {R"(name["']?: *["']?(\w+["']?,?\s*["']?value["']?: *)" + value, any_bytes()},
        {R"(\b(?:ENV|setenv) +(\w+ +)" + value, any_bytes()},
    }};
    const Replacer drop = [](const std::string& entry) {
        std::string own(entry.begin(), std::ranges::find_if_not(entry, is_name_character));
        return is_allowed_variable(own) ? entry : own.append(std::ranges::count(entry, '\n'), '\n');
    };
    for (Capture& capture : captures) {
        for (const RE2& pattern : patterns) replace_all(capture.text, pattern, drop);
    }
}

}  // namespace

void drop_unlisted_variables(Captures& captures) {
    // At the start of a line the value runs to its end, as `env` prints it.
    const RE2 whole_line(R"((?m)^(?:[\w.\[\],<>-]+: ?)?([A-Z_][A-Za-z0-9_]*=.*)$)", any_bytes());
    const std::string value = R"re(=(?:"[^"\n]*"|'[^'\n]*'|\S)*))re";
    const RE2 one_word(R"((?:^|\s|--env=)([A-Z_][A-Z0-9_]+)" + value, any_bytes());
    const RE2 in_list(R"(,([A-Z_][A-Z0-9_]+=[^,\s]*))", any_bytes());
    // The collectors' own keys are in small letters too, so those need a further sign.
    const RE2 exported(R"(\b(?:export|declare -x) +(\w+)" + value, any_bytes());
    const RE2 secret(R"((?i)\b(\w*(?:_proxy|token|secret|password|credential|api_key)\w*)" + value,
                     any_bytes());
    const auto is_allowed = [](std::string_view word) {
        return is_allowed_variable(assigned_name(word));
    };
    const Replacer drop = [&](const std::string& assignment) {
        const std::string_view name = assigned_name(assignment);
        const bool keep = is_allowed(assignment) || name == "PeerMappingOverride";
        return keep ? assignment : std::string(name) + "=";
    };
    // A command line that sets something of ours is left to the patterns for single words.
    const Replacer drop_line = [&](const std::string& line) {
        if (line.starts_with("BOOT_IMAGE=")) return "BOOT_IMAGE= " + iommu_arguments(line);
        return std::ranges::any_of(words(line, " \t,"), is_allowed) ? line : drop(line);
    };
    for (Capture& capture : captures) {
        replace_all(capture.text, whole_line, drop_line);
        for (const RE2* pattern : {&one_word, &in_list, &exported, &secret})
            replace_all(capture.text, *pattern, drop);
    }
    drop_unlisted_entries(captures);
}

void redact(Captures& captures, const std::string& own_user) {
    for (Capture& capture : captures) capture.text = without_terminal_codes(capture.text);
    redact_names(captures, own_user);
    redact_identifiers(captures);
}

}  // namespace shmemtune
