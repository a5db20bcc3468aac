#include "source/clang/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

#include "source/clang/token_map.h"
#include "source/isolation.h"
#include "source/limits.h"
#include "source/prelude.h"
#include "source/ptx.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using clang::SourceLocation;

/// Keeps the user's tokens and files, and what went wrong in them.
class Recorder {
public:
    syntax::Unit unit;
    TokenMap token_map;

    void start(clang::Preprocessor& preprocessor) {
        preprocessor_ = &preprocessor;
        sources_ = &preprocessor.getSourceManager();
        file_of(sources_->getMainFileID());
    }

    void add(const clang::Token& token) {
        if (token.isAnnotation() || token.is(clang::tok::eof)) return;
        if (unit.tokens.size() > limits::tokens) {
            refuse(formatted("it expands to more than {} tokens", limits::tokens));
        }
        const SourceLocation location = token.getLocation();
        const auto [id, offset] = sources_->getDecomposedLoc(sources_->getFileLoc(location));
        const std::optional<std::uint32_t> file = file_of(id);
        if (!file) return;
        syntax::Token kept{.text = spelling(token),
                           .file = *file,
                           .offset = offset,
                           .begin = offset,
                           .end = offset + token.getLength(),
                           .in_macro = location.isMacroID(),
                           .follows_blank = token.hasLeadingSpace() || token.isAtStartOfLine()};
        if (kept.in_macro) widen_to_macro_use(location, kept);
        token_map[location.getRawEncoding()] = unit.tokens.size();
        unit.tokens.push_back(kept);
        mend_assembly(token);
    }

    std::optional<syntax::Remark> remark(SourceLocation location, std::string text) {
        if (sources_ == nullptr || location.isInvalid()) return std::nullopt;
        const auto [id, offset] = sources_->getDecomposedLoc(sources_->getFileLoc(location));
        const std::optional<std::uint32_t> file = file_of(id);
        if (!file) return std::nullopt;
        syntax::TokenIndex token = token_map.lookup(location.getRawEncoding());
        if (token == 0) token = unit.tokens.size() - 1;
        return syntax::Remark{token, *file, offset, std::move(text)};
    }

    void add_skipped(clang::SourceRange range) {
        const auto [id, begin] = sources_->getDecomposedLoc(range.getBegin());
        const std::optional<std::uint32_t> file = file_of(id);
        // What a guard skips on a second visit was read on the first.
        if (!file || first_visits_[*file] != id) return;
        const std::size_t length = sources_->getFileOffset(range.getEnd()) - begin;
        const std::string text(unit.files[*file].text.substr(begin, length));
        unit.skipped_regions.push_back(*remark(range.getBegin(), text));
    }

private:
    std::optional<std::uint32_t> file_of(clang::FileID id) {
        const auto [known, is_new] = files_.try_emplace(id);
        if (!is_new) return known->second;
        const clang::OptionalFileEntryRef entry = sources_->getFileEntryRefForID(id);
        if (!entry || entry->getName().starts_with(prelude_folder)) return std::nullopt;
        const auto [index, is_first] =
            indices_.try_emplace(&entry->getFileEntry(), unit.files.size());
        if (is_first) {
            syntax::File file{entry->getName().str(), sources_->getBufferData(id), {0}};
            for (std::uint32_t i = 0; i < file.text.size(); ++i) {
                if (file.text[i] == '\n') file.line_starts.push_back(i + 1);
            }
            unit.files.push_back(std::move(file));
            first_visits_.push_back(id);
        }
        return known->second = index->second;
    }

    static std::string_view spelling(const clang::Token& token) {
        if (token.isLiteral()) {
            if (token.getLiteralData() == nullptr) return {};
            return {token.getLiteralData(), token.getLength()};
        }
        if (const clang::IdentifierInfo* name = token.getIdentifierInfo()) return name->getName();
        const char* punctuator = clang::tok::getPunctuatorSpelling(token.getKind());
        return punctuator != nullptr ? punctuator : "";
    }

    void widen_to_macro_use(SourceLocation location, syntax::Token& token) {
        const clang::CharSourceRange use = sources_->getExpansionRange(location);
        if (use.getEnd() != use_end_) {
            use_end_ = use.getEnd();
            use_end_offset_ =
                sources_->getFileOffset(use_end_) +
                clang::Lexer::MeasureTokenLength(use_end_, *sources_, preprocessor_->getLangOpts());
        }
        token.begin = sources_->getFileOffset(use.getBegin());
        token.end = use_end_offset_;
    }

    /// Clang drops a statement with PTX's constraints, or with the `%laneid` that nvcc accepts. So
    /// its strings are swapped, on their way to the parser, for ones of the same length that pass.
    void mend_assembly(const clang::Token& token) {
        if (token.is(clang::tok::kw_asm)) {
            assembly_ = Assembly::text;
        } else if (token.is(clang::tok::semi)) {
            assembly_ = Assembly::outside;
        } else if (assembly_ == Assembly::outside) {
            return;
        } else if (token.isOneOf(clang::tok::colon, clang::tok::coloncolon)) {
            assembly_ = Assembly::operands;
        } else if (token.is(clang::tok::string_literal) && token.getLiteralData() != nullptr) {
            const std::string_view text = spelling(token);
            mended_.push_back(assembly_ == Assembly::text ? without_bare_registers(text)
                                                          : as_register_constraint(text));
            const_cast<clang::Token&>(token).setLiteralData(mended_.back().c_str());
        }
    }

    enum class Assembly { outside, text, operands };

    clang::Preprocessor* preprocessor_ = nullptr;
    clang::SourceManager* sources_ = nullptr;
    llvm::DenseMap<clang::FileID, std::optional<std::uint32_t>> files_;
    std::map<const clang::FileEntry*, std::uint32_t> indices_;
    std::vector<clang::FileID> first_visits_;
    SourceLocation use_end_;
    std::uint32_t use_end_offset_ = 0;
    Assembly assembly_ = Assembly::outside;
    std::deque<std::string> mended_;
};

class Directives : public clang::PPCallbacks {
public:
    explicit Directives(Recorder& recorder) : recorder_(recorder) {}

    void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*endif*/) override {
        recorder_.add_skipped(range);
    }

private:
    Recorder& recorder_;
};

class Errors : public clang::DiagnosticConsumer {
public:
    explicit Errors(Recorder& recorder) : recorder_(recorder) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& diagnostic) override {
        if (level < clang::DiagnosticsEngine::Error) return;
        llvm::SmallString<128> message;
        diagnostic.FormatDiagnostic(message);
        auto remark = recorder_.remark(diagnostic.getLocation(), message.str().str());
        switch (diagnostic.getID()) {
            case clang::diag::err_template_recursion_depth_exceeded:
                refuse_at(remark, "templates nest", limits::template_depth);
            case clang::diag::err_pp_include_too_deep:
                refuse_at(remark, "includes nest", limits::include_depth);
            case clang::diag::err_bracket_depth_exceeded:
                refuse_at(remark, "brackets nest", limits::bracket_depth);
            case clang::diag::err_pp_file_not_found:
                if (!remark) remark.emplace();  // It was named by -include.
                remark->text = diagnostic.getArgStdStr(0);
                recorder_.unit.missing_headers.push_back(*remark);
                return;
            // Every function is parsed as host and device code at once.
            case clang::diag::err_cuda_host_shared:
            case clang::diag::err_cuda_extern_shared:
            case clang::diag::err_shared_var_init:
            // __shared__ is an attribute here, and so `alignas` may not follow it.
            case clang::diag::err_attribute_not_type_attr:
            // A kernel that is declared twice gets the device attribute from the pragma.
            case clang::diag::err_attributes_are_not_compatible: return;
            default: break;
        }
        if (diagnostic.getLocation().isInvalid()) refuse(message.str().str());
        if (remark) recorder_.unit.errors.push_back(std::move(*remark));
    }

private:
    [[noreturn]] void refuse_at(const std::optional<syntax::Remark>& remark, std::string_view what,
                                int limit) const {
        std::string message = formatted("{} more than {} deep", what, limit);
        if (remark) {
            const syntax::File& file = recorder_.unit.files[remark->file];
            const auto line = llvm::upper_bound(file.line_starts, remark->offset);
            message += formatted(" at {}:{}", file.path, line - file.line_starts.begin());
        }
        refuse(message);
    }

    Recorder& recorder_;
};

using Use = std::function<void(const syntax::Unit&)>;

class Consumer : public clang::ASTConsumer {
public:
    Consumer(Recorder& recorder, const Use& use) : recorder_(recorder), use_(use) {}

    void HandleTranslationUnit(clang::ASTContext& context) override {
        translate(context, recorder_.token_map, recorder_.unit);
        use_(recorder_.unit);
    }

private:
    Recorder& recorder_;
    const Use& use_;
};

class Action : public clang::ASTFrontendAction {
public:
    Action(Recorder& recorder, const Use& use) : recorder_(recorder), use_(use) {}

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::make_unique<Consumer>(recorder_, use_);
    }

    void ExecuteAction() override {
        clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
        recorder_.start(preprocessor);
        preprocessor.addPPCallbacks(std::make_unique<Directives>(recorder_));
        preprocessor.setTokenWatcher([this](const clang::Token& token) { recorder_.add(token); });
        ASTFrontendAction::ExecuteAction();
    }

private:
    Recorder& recorder_;
    const Use& use_;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_with_prelude(const ParseJob& job) {
    auto prelude = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    auto files =
        llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
    files->pushOverlay(prelude);
    for (const PreludeFile& file : prelude_files()) {
        prelude->addFile(file.path, 0, llvm::MemoryBuffer::getMemBufferCopy(file.text));
    }
    prelude->addFile(std::string(prelude_folder) + "guesses.h", 0,
                     llvm::MemoryBuffer::getMemBufferCopy(job.declarations));
    return files;
}

}  // namespace

void parse(const ParseJob& job, const Use& use) {
    Recorder recorder;
    recorder.unit.errors = job.errors;
    clang::CompilerInstance compiler;
    std::vector<const char*> arguments;
    for (const std::string& argument : job.arguments) arguments.push_back(argument.c_str());
    Errors errors(recorder);
    clang::DiagnosticsEngine early(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &errors,
                                   /*ShouldOwnClient=*/false);
    clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments, early);
    compiler.getFrontendOpts().Inputs = {clang::FrontendInputFile(job.path, clang::Language::CUDA)};
    compiler.getPreprocessorOpts().addRemappedFile(
        job.path, llvm::MemoryBuffer::getMemBufferCopy(job.text, job.path).release());
    compiler.getDiagnosticOpts().ShowCarets = false;  // Or it prints a count of errors.
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    compiler.getDiagnostics().setFatalsAsError(true);
    compiler.createFileManager(files_with_prelude(job));
    Action action(recorder, use);
    compiler.ExecuteAction(action);
}

}  // namespace shmemtune
