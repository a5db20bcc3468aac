#pragma once

#include <cstddef>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

/// One test to run: `put_bw sizes=4:1024,4096 scopes=block ctas=32,2sm threads=256`.
/// `put_bw@17` is a candidate of a search: the same test, whose lines all carry that name.
struct Request {
    std::string test;
    std::map<std::string, std::string> values;

    std::string kind() const { return test.substr(0, test.find('@')); }
    bool is_candidate() const { return test != kind(); }

    std::vector<std::string> list(const std::string& key, const std::string& otherwise = "") const {
        const auto found = values.find(key);
        std::istringstream text(found == values.end() ? otherwise : found->second);
        std::vector<std::string> items;
        for (std::string item; std::getline(text, item, ',');) items.push_back(item);
        return items;
    }

    int number(const std::string& key, int otherwise) const {
        const auto found = values.find(key);
        return found == values.end() ? otherwise : std::stoi(found->second);
    }

    /// `A:B` doubles from A up to B.
    std::vector<std::size_t> sizes() const {
        std::vector<std::size_t> all;
        for (const std::string& item : list("sizes", "8")) {
            if (std::stoull(item) % 4 != 0)
                throw std::runtime_error("sizes must be multiples of 4");
            const std::size_t last = std::stoull(item.substr(item.find(':') + 1));
            for (std::size_t size = std::stoull(item); size > 0 && size <= last; size *= 2)
                all.push_back(size);
        }
        return all;
    }
};

/// A bare word starts a test. A `key=value` before the first test holds for all of them.
/// An argument may hold many words, since Hydra takes only a thousand arguments.
inline std::vector<Request> parse_requests(int count, char** words) {
    Request common;
    std::vector<Request> requests;
    std::stringstream text;
    for (int i = 1; i < count; ++i) text << words[i] << ' ';
    for (std::string word; text >> word;) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos) {
            requests.push_back({word, common.values});
        } else {
            (requests.empty() ? common : requests.back()).values[word.substr(0, equals)] =
                word.substr(equals + 1);
        }
    }
    if (requests.empty()) throw std::runtime_error("no test is named");
    return requests;
}

inline const char* first_variable(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
    }
    return nullptr;
}
