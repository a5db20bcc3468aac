#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/text.h"

namespace shmemtune::test {

struct Patched {
    int status;
    nlohmann::json report;
    std::string text;  ///< What the file holds afterwards.

    [[nodiscard]] std::vector<std::string> ids(const char* list) const {
        std::vector<std::string> found;
        for (const auto& entry : report[list]) found.push_back(entry["id"]);
        return found;
    }

    /// Without comments, and with each run of white space as one blank.
    [[nodiscard]] std::string code() const {
        std::string code;
        for (const std::string_view line : split(text, '\n'))
            code.append(line.substr(0, line.find("//"))).push_back(' ');
        return join(words(code, " \t\r"), " ");
    }
};

/// Runs `tma --apply` on the kernel `k` of a source.
inline Patched patched(const std::string& source, const std::string& flags = "",
                       const std::string& kernel = "k") {
    const TempFolder folder;
    const Reply reply = Cli().run("tma " + folder.write("k.cu", source) + " --kernel " + kernel +
                                  " --apply --format json " + flags);
    EXPECT_NE(reply.status, 2) << reply.err;
    return {reply.status, reply.json(), folder.read("k.cu")};
}

/// A kernel with this body, and a launch of 4 CTAs.
inline std::string kernel_with(const std::string& body, const std::string& block = "128") {
    return "#include <nvshmemx.h>\n"
           "__global__ void k(char* to, char* from, uint64_t* flag, size_t n, int pe) {\n" +
           body +
           "\n}\n"
           "void run(char* to, char* from, uint64_t* flag, size_t n) {\n"
           "    k<<<4, " +
           block + ">>>(to, from, flag, n, 1);\n}\n";
}

}  // namespace shmemtune::test
