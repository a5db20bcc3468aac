#pragma once

#include "source/host/callers.h"
#include "source/host/host.h"
#include "source/host/term.h"
#include "source/reading.h"

namespace shmemtune::host {

using syntax::Function;
using syntax::Node;
using syntax::Symbol;
using syntax::TokenIndex;

/// What a launch is given.
struct Request {
    Term kernel, grid, block, shared_bytes, stream;
    std::vector<Term> arguments;
    bool is_cooperative = false;
};

/// The variable that an assignment's target lies in.
const Node* root_of(const Node& node);
bool may_change_argument(const Node& call, std::size_t position);
/// Whether the call may run code of the user's.
bool may_run_anything(const Node& call);
Origin derived_origin(const Node& result, const Origin& left, const Origin& right);

/// Follows the values in each function outside the kernels, in order, to its launches and calls.
/// It steps into a call only for a value or for a kernel that is passed down.
class Walker {
public:
    Walker(const syntax::Unit& unit, const std::set<TokenIndex>& reached, const Arguments& given)
        : unit_(unit), reached_(reached), given_(given) {}

    HostSide run();
    [[nodiscard]] const Callers& callers() const { return callers_; }

private:
    struct Site {
        TokenIndex token = 0;
        std::set<std::string> buffers;
    };

    // walker.cpp
    void walk_root(const Function& function);
    void bind_parameters(const Function& function);
    Term evaluate(const Node& node);
    Term compute(const Node& node);
    Term symbol(const Node& node);
    Term select(const Node& node);
    Term aggregate(const Node& node);
    Term assign(const Node& node);
    std::optional<Location> locate(const Node& node);
    Term pointed_at(const Term& pointer);

    // control_flow.cpp
    Term alternatives(const Node& node);
    Term lambda(const Node& node);
    void block(const Node& node);
    void loop(const Node& node);
    void choice(const Node& node);
    void forget_changes_in(const Node& node);
    void forget_globals();
    Term within_scope(const Node& node);

    // steps.cpp
    HostStep& add_step(HostStep::Kind kind, const Node& node,
                       const std::vector<Term>& arguments = {});
    void add_call_step(const Node& node, const std::optional<ApiFunction>& api,
                       const std::vector<Term>& arguments);
    void add_launch_step(const Node& node, const Request& request);
    void keep_steps();
    Origin origin_of_result(const ApiFunction& api);
    void create_stream(const Node& node, const std::vector<Term>& arguments);

    // calls.cpp
    Term call(const Node& node);
    std::optional<Term> step_into(const Function& function, const Node& node,
                                  const std::vector<Term>& arguments);
    void forget_arguments(const Node& node, const std::vector<Term>& arguments);

    // launches.cpp
    void note_call(const Node& node, const ApiFunction& api, const std::vector<Term>& arguments);
    std::optional<Request> request_of(const Node& node, const std::vector<Term>& arguments);
    void configure(Request& request, const Term& configuration);
    std::vector<Term> unpack(const Term& array);
    void note_launch(const Node& node, const Request& request);
    [[nodiscard]] HostValue value_of(const Term& term) const;
    [[nodiscard]] std::array<HostValue, 3> dimensions_of(const Term& term) const;
    void add_calls_beside();

    const syntax::Unit& unit_;
    const std::set<TokenIndex>& reached_;
    const Arguments& given_;
    HostSide found_;
    Callers callers_;
    std::uint32_t last_id_ = 0;  ///< Of origins and scopes.
    std::set<TokenIndex> noted_calls_;
    std::set<TokenIndex> walked_lambdas_;
    std::set<const Symbol*> open_globals_;
    std::set<std::pair<const Function*, std::string>> noted_launches_;
    std::map<const Function*, std::size_t> sizes_;

    // These belong to the function in hand.
    const Function* root_ = nullptr;
    bool is_device_ = false;
    Variables variables_;
    std::map<const Symbol*, Location> references_;
    std::vector<const Node*> calls_in_;  ///< Those that were stepped into, outermost first.
    std::optional<Term> result_;
    std::size_t steps_in_ = 0;
    int loop_depth_ = 0;
    std::vector<HostStep> steps_;
    std::vector<std::uint32_t> scopes_;
    std::uint32_t loop_ = 0;
    std::vector<Site> launch_sites_;  ///< For the last of found_.launches.
    std::vector<std::pair<Site, OutsideCall>> call_sites_;
};

}  // namespace shmemtune::host
