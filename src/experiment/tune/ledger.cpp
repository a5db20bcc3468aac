#include "experiment/tune/ledger.h"

#include <cmath>
#include <limits>

#include "support/format.h"
#include "support/quantity.h"
#include "support/text.h"

namespace shmemtune::tune {
namespace {

constexpr auto stopped_command = "the time ran out in command";
/// A command that ignores SIGTERM is killed after 3 s, and a limit is rounded up to a second.
constexpr double seconds_to_end_command = 4;

std::string interrupted_command(int number) {
    return formatted("seconds of interrupted command {}", number);
}

}  // namespace

Ledger::Ledger(Journal& journal, StoredRunner& stored, std::optional<double> budget_seconds)
    : journal_(journal), stored_(stored), budget_seconds_(budget_seconds) {
    if (budget_seconds_) *budget_seconds_ -= std::min(seconds_to_end_command, *budget_seconds_ / 3);
    while (decided(interrupted_command(breaks_ + 1)))
        command_seconds_ += numbers(interrupted_command(++breaks_), 1).front();
}

ArmOutput Ledger::run(const Arm& arm, const std::string& purpose, std::chrono::seconds limit) {
    const double left = std::max(1.0, std::ceil(seconds_left()));
    const bool is_shortened = left < static_cast<double>(limit.count());
    const int launched_before = stored_.launched();
    const auto start = std::chrono::steady_clock::now();
    ArmOutput output;
    try {
        output = stored_.run(arm, purpose,
                             is_shortened ? std::chrono::seconds(static_cast<long>(left)) : limit);
    } catch (const RunBroken&) {
        if (!is_live()) throw;
        const std::chrono::duration<double> lost = std::chrono::steady_clock::now() - start;
        decide_numbers(interrupted_command(++breaks_), {lost.count()});
        command_seconds_ += lost.count();
        throw;
    }
    const std::string number = std::to_string(++commands_);
    command_seconds_ += output.seconds;
    if (stored_.launched() > launched_before) {
        fresh_seconds_ += output.seconds;
        if (is_shortened && output.timed_out) decide(stopped_command, number);
    }
    was_stopped_ = decided(stopped_command) == number;
    return output;
}

void Ledger::decide(const std::string& name, const std::string& value) {
    stored_.remember(name, [&] { return value; });
}

void Ledger::decide_numbers(const std::string& name, const std::vector<double>& numbers) {
    std::vector<std::string> texts;
    for (const double number : numbers) texts.push_back(formatted("{}", number));
    decide(name, join(texts, " "));
}

std::optional<std::string> Ledger::decided(const std::string& name) const {
    return journal_.fact(name);
}

std::vector<double> Ledger::numbers(const std::string& name, std::size_t least) const {
    const auto text = decided(name);
    if (!text) return {};
    std::vector<double> numbers;
    for (const std::string_view word : words(*text)) {
        const auto read = parse_quantity(word);
        if (!read || !read->unit.empty()) refuse_damage();
        numbers.push_back(read->number);
    }
    if (numbers.size() < least) refuse_damage();
    return numbers;
}

std::size_t Ledger::index_below(double number, std::size_t count) const {
    if (!(number >= 0 && number < static_cast<double>(count))) refuse_damage();
    return static_cast<std::size_t>(number);
}

void Ledger::refuse_damage() const {
    throw InputError(formatted("{}/{}", journal_.folder(), journal_name), 0,
                     "is damaged, or of a later release: its records do not fit each other");
}

double Ledger::own_seconds() const {
    const std::chrono::duration<double> sitting = std::chrono::steady_clock::now() - began_;
    return std::max(0.0, sitting.count() - fresh_seconds_);
}

double Ledger::seconds_left() const {
    if (!budget_seconds_) return std::numeric_limits<double>::infinity();
    if (decided(stopped_command)) return 0;
    return std::max(0.0, *budget_seconds_ - command_seconds_ - own_seconds());
}

double Ledger::overhead() const {
    return own_seconds() / std::max(10, stored_.launched());
}

}  // namespace shmemtune::tune
