#pragma once

#include <functional>
#include <map>
#include <memory>

#include "model/kernel.h"
#include "source/syntax.h"

namespace shmemtune::host {

/// A variable, or a field or an element of one.
struct Location {
    const syntax::Symbol* symbol = nullptr;
    std::vector<std::string> path;

    bool operator==(const Location&) const = default;
};

struct NamedKernel {
    const syntax::Function* function = nullptr;
    int depth = 0;  ///< How many calls down it was named.

    bool operator==(const NamedKernel&) const = default;
};

/// What is known of a value on the host, at one point of a function.
struct Term {
    std::optional<std::int64_t> number;
    const syntax::Node* source = nullptr;  ///< Gives its text.
    std::vector<NamedKernel> kernels;      ///< Any of these.
    bool may_be_other = false;             ///< Or a kernel that is not known.
    std::map<std::string, Term> parts;     ///< Fields by name, and elements by index.
    std::optional<Location> target;        ///< Of a pointer.
    const syntax::Node* pointee = nullptr;
    const syntax::Function* lambda = nullptr;
    Origin origin;

    bool operator==(const Term&) const = default;
    [[nodiscard]] Term part(const std::string& name) const;
    [[nodiscard]] bool holds_code() const;
};

/// What holds on both of two paths.
Term either(const Term& a, const Term& b);

/// Copies are cheap, as they share their terms.
class Variables {
public:
    [[nodiscard]] bool has(const syntax::Symbol* symbol) const { return terms_.contains(symbol); }
    [[nodiscard]] Term get(const Location& location) const;
    void set(const Location& location, Term value);
    void erase(const syntax::Symbol* symbol) { terms_.erase(symbol); }

    /// Its numbers are no longer known. The kernels that it may hold stay.
    void forget(const Location& location);
    void forget_changing_numbers();
    void forget_all(const std::function<bool(const syntax::Symbol&)>& test);
    void merge(const Variables& other);

private:
    std::map<const syntax::Symbol*, std::shared_ptr<const Term>> terms_;
};

}  // namespace shmemtune::host
