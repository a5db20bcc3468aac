#include "evidence/readers/reader.h"

namespace shmemtune {
namespace {

/// `ucx_info -v` and `-d`.
class UcxReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        Ucx& ucx = draft_.node.software.ucx;
        const std::string_view text = trim(line.text, "# \t");
        if (istarts_with(text, "Version ") && line.text.starts_with('#')) {
            // Any script could start so. The lines after it tell whether it is UCX's.
            if (const auto version = parse_version(text.substr(8)))
                pending_ = {*version, line.cite()};
        } else if (istarts_with(text, "Library version:") || istarts_with(text, "UCT version=")) {
            const auto version = parse_version(text.substr(text.find_first_of(":=") + 1));
            if (version) pending_ = {*version, line.cite()};
            if (line.text.starts_with('#')) accept();
        } else if (istarts_with(text, "configured with:") && line.text.starts_with('#')) {
            read_build_options(line, ucx);
            accept();
        } else if (istarts_with(text, "Transport:") || istarts_with(text, "Memory domain:")) {
            if (!line.text.starts_with('#')) return;
            if (icontains(text, "cuda")) ucx.cuda_memory.learn(true, line.cite());
            accept();
        } else if (istarts_with(text, "Git branch") && pending_.known()) {
            accept();
        }
    }

private:
    static void read_build_options(const Line& line, Ucx& ucx) {
        const auto has = [&](std::string_view option) { return icontains(line.text, option); };
        ucx.multithreaded.learn(has("--enable-mt"), line.cite());
        // Without either option, the build took CUDA if it found it.
        if (has("--with-cuda") || has("--without-cuda")) {
            ucx.cuda_memory.learn(!has("--without-cuda") && !has("--with-cuda=no"),
                                  inferred_from(line.cite()));
        }
    }

    void accept() {
        draft_.recognise("ucx_info");
        if (!pending_.known()) return;
        draft_.learn(draft_.node.software.ucx.version, *pending_, pending_.evidence(),
                     "UCX's version");
        pending_ = {};
    }

    Fact<Version> pending_;
};

}  // namespace

ReaderPtr make_ucx_reader(NodeDraft& draft) {
    return std::make_unique<UcxReader>(draft);
}

}  // namespace shmemtune
