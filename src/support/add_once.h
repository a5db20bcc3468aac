#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace shmemtune {

/// For a short list that keeps the order in which its items first came.
template <typename Item, typename Value>
void add_once(std::vector<Item>& items, Value&& value) {
    if (std::find(items.begin(), items.end(), value) == items.end())
        items.emplace_back(std::forward<Value>(value));
}

}  // namespace shmemtune
