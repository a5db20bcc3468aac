#include "helpers/source.h"

#include "helpers/temp_folder.h"
#include "source/front_end.h"

namespace shmemtune::test {

SourceFile parse_cuda(const std::string& code, std::vector<std::string> flags) {
    const TempFolder folder;
    return read_source({folder.write("kernel.cu", code), std::move(flags)});
}

}  // namespace shmemtune::test
