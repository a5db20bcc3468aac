#pragma once

#include "experiment/tune/tuning.h"
#include "report/document.h"
#include "views/json.h"

/// The results of `tune -- PROGRAM`.
namespace shmemtune::tune {

Document tuning_document(const Tuning& tuning);
Json tuning_json(const Tuning& tuning);

/// For --dry-run, and for a space that cannot be searched.
Document tuning_plan_document(const ProgramRequest& request);
Json tuning_plan_json(const ProgramRequest& request);

struct WinnerFile {
    std::string path;
    std::string about;
    std::string text;
};

/// What the run's folder is to hold of a confirmed gain.
std::vector<WinnerFile> winner_files(const Tuning& tuning);

/// Each factor's name and value.
Json values_json(const SearchSpace& space, const Candidate& candidate);

}  // namespace shmemtune::tune
