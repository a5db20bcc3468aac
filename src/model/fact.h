#pragma once

#include <optional>
#include <utility>

#include "model/evidence.h"

namespace shmemtune {

/// A value with its evidence. It is unknown until learned, and again once equals disagree.
template <typename T>
class Fact {
public:
    Fact() = default;
    Fact(T value, EvidenceRef evidence)
        : value_(std::move(value)), evidence_(std::move(evidence)) {}

    /// Stated outweighs observed, and observed outweighs inferred.
    /// Returns false when this evidence is the first to dispute the value.
    bool learn(T value, EvidenceRef evidence) {
        if (!value_ || evidence->basis > evidence_->basis) {
            *this = Fact(std::move(value), std::move(evidence));
            return true;
        }
        if (evidence->basis < evidence_->basis || *value_ == value) return true;
        return std::exchange(disputed_, true);
    }

    [[nodiscard]] bool known() const { return value_.has_value() && !disputed_; }
    [[nodiscard]] bool disputed() const { return disputed_; }
    [[nodiscard]] bool is(const T& value) const { return known() && *value_ == value; }
    [[nodiscard]] std::optional<T> get() const { return known() ? value_ : std::nullopt; }
    [[nodiscard]] T value_or(const T& fallback) const { return known() ? *value_ : fallback; }

    /// Only for a known fact.
    const T& operator*() const { return value_.value(); }
    const T* operator->() const { return &value_.value(); }

    /// Null until something is learned.
    [[nodiscard]] const EvidenceRef& evidence() const { return evidence_; }

private:
    std::optional<T> value_;
    EvidenceRef evidence_;
    bool disputed_ = false;
};

}  // namespace shmemtune
