// Lets replay.py drive the search. Each line of input gets one line back, which may be empty:
// `factor LABEL...`, `needs FACTOR LEVEL...`, `next LAUNCHES_LEFT`, and `tell COST LEVEL...`, in
// which a cost of 0 is a failure, and whose answer is the best candidate.
#include <iostream>
#include <iterator>
#include <sstream>

#include "experiment/search/search.h"

namespace shmemtune::tune {
namespace {

template <typename Word>
std::vector<Word> rest_of(std::istream& words) {
    return {std::istream_iterator<Word>(words), {}};
}

class SearchServer {
public:
    explicit SearchServer(std::uint32_t seed) : seed_(seed) {}

    Candidate answer(std::istream& words) {
        std::string verb;
        words >> verb;
        if (verb == "factor") {
            Factor& factor = space_.factors.emplace_back();
            for (const std::string& label : rest_of<std::string>(words)) {
                factor.levels.push_back({label});
                if (std::isdigit(label[0]) != 0) factor.levels.back().number = std::stod(label);
            }
            return {};
        }
        double number = 0;
        words >> number;
        if (verb == "needs") {
            space_.factors.back().needs.push_back(
                {static_cast<std::size_t>(number), rest_of<std::size_t>(words)});
            return {};
        }
        if (!search_) search_.emplace(space_, seed_);
        if (verb == "next") return search_->next(static_cast<int>(number)).value_or(Candidate());
        search_->tell(rest_of<std::size_t>(words),
                      number > 0 ? std::optional(number) : std::nullopt);
        return search_->ranking().at(0);
    }

private:
    std::uint32_t seed_;
    SearchSpace space_;
    std::optional<Search> search_;
};

}  // namespace
}  // namespace shmemtune::tune

int main(int argc, char** argv) {
    shmemtune::tune::SearchServer server(argc > 1 ? std::stoul(argv[1]) : 0);
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        for (const std::size_t level : server.answer(words)) std::cout << level << ' ';
        std::cout << '\n' << std::flush;
    }
}
