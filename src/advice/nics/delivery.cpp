#include "advice/nics/delivery.h"

#include "nvshmem/variables.h"

namespace shmemtune {
namespace {

bool all_give(const std::vector<Prediction>& predictions, const Mapping& mapping) {
    return std::ranges::all_of(
        predictions, [&](const Prediction& one) { return same_ports(one.mapping, mapping); });
}

/// The user's own settings, written out again.
NicSettings restated(const EffectiveSettings& settings) {
    NicSettings same;
    for (const char* name : variable::nic_choice) {
        if (const auto value = settings.text(name)) same.wanted.emplace_back(name, *value);
    }
    return same;
}

}  // namespace

Exports DeliveryFinder::exports_of(const NicSettings& settings) const {
    return exports_for(settings_, release_, settings.wanted, settings.unwanted);
}

bool DeliveryFinder::gives(const Exports& exports, const Mapping& mapping,
                           const Release& release) const {
    Settings changed = applied(settings_, exports);
    if (!release_.has(Behaviour::config_files)) changed.files.clear();
    return all_give(forecast_.under(changed, release), mapping);
}

bool DeliveryFinder::all_as_good(const std::vector<Prediction>& predictions,
                                 const Mapping& best) const {
    const auto goal = mapper_.score(best);
    for (std::size_t i = 0; i < predictions.size(); ++i) {
        // The one mapping that is printed must hold in each of DeepEP's modes.
        const Mapping& in_first_mode = predictions[i - i % forecast_.modes()].mapping;
        if (mapper_.score(predictions[i].mapping) != goal ||
            !same_ports(predictions[i].mapping, in_first_mode))
            return false;
    }
    return true;
}

std::optional<Delivery> DeliveryFinder::left_to_nvshmem(const NicSettings& settings,
                                                        const Mapping& best) const {
    Exports exports = exports_of(settings);
    const auto predictions = forecast_.under(applied(settings_, exports), release_);
    if (!all_as_good(predictions, best)) return std::nullopt;
    const Mapping& mapping = predictions.front().mapping;
    if (!settings.wanted.empty()) return Delivery{Delivery::Kind::environment, mapping, exports};
    // Settings that change nothing can stay.
    return Delivery{Delivery::Kind::by_default, mapping,
                    gives({}, mapping, release_) ? Exports() : exports};
}

std::optional<Delivery> DeliveryFinder::spelled_out(const std::vector<Mapping>& best,
                                                    bool portable) const {
    const Release ordered(first_release_with(Behaviour::ordered_mapping));
    const Release unordered(first_release_with(Behaviour::multi_nic));
    for (const Mapping& mapping : best) {
        for (const NicSettings& form : shared_settings(mapping)) {
            if (std::ranges::count(form.wanted[own_setting].second, ',') >=
                std::ptrdiff_t{max_slots})
                continue;
            for (const NicSettings& settings : {form, with_prefix(form, mapping)}) {
                const Exports exports = exports_of(settings);
                if (!gives(exports, mapping, release_)) continue;
                if (portable &&
                    !(gives(exports, mapping, ordered) && gives(exports, mapping, unordered)))
                    continue;
                auto slots = forecast_.under(applied(settings_, exports), release_).front().slots;
                return Delivery{
                    Delivery::Kind::environment, mapping, exports, {}, std::move(slots), !portable};
            }
        }
    }
    return std::nullopt;
}

std::optional<Delivery> DeliveryFinder::per_rank(const std::vector<Mapping>& best) const {
    for (const Mapping& mapping : best) {
        for (const bool prefixed : {false, true}) {
            Delivery delivery{Delivery::Kind::per_rank, mapping};
            if (prefixed) delivery.exports.set = with_prefix({}, mapping).wanted;
            std::vector<Settings> each;
            for (std::size_t pe = 0; pe < mapping.size(); ++pe) {
                const NicSettings own = rank_settings(mapping, pe);
                const NicSettings& settings =
                    delivery.per_rank.emplace_back(prefixed ? with_prefix(own, mapping) : own);
                // One file cannot hold a value for each rank, so its lines must go.
                std::vector<std::string> names = settings.unwanted;
                for (const auto& [name, value] : settings.wanted) {
                    const bool differs_by_rank =
                        name == variable::hca_list || name == variable::hca_mapping;
                    if (differs_by_rank ||
                        EffectiveSettings(settings_, release_).text(name) != value)
                        names.push_back(name);
                }
                delivery.exports.config_edits =
                    exports_for(settings_, release_, {}, names).config_edits;
                each.push_back(applied(settings_, {settings.wanted, settings.unwanted,
                                                   delivery.exports.config_edits}));
            }
            if (all_give(forecast_.under_each(each, release_), mapping)) return delivery;
        }
    }
    return std::nullopt;
}

std::optional<Delivery> DeliveryFinder::simplest(const std::vector<Mapping>& best) const {
    if (auto found = left_to_nvshmem(default_settings(), best.front())) return found;
    if (auto found = spelled_out(best, true)) return found;
    if (auto found = spelled_out(best, false)) return found;
    if (auto found = left_to_nvshmem(restated({settings_, release_}), best.front())) return found;
    if (best.front().front().size() > 1 && !release_.has(Behaviour::multi_nic)) {
        for (const NicSettings& settings :
             automatic_multi_nic_settings(best.front(), transport_ == Transport::ibgda)) {
            if (auto found = left_to_nvshmem(settings, best.front())) return found;
        }
    }
    return per_rank(best);
}

}  // namespace shmemtune
