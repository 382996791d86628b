// A build system gives each module a macro of its own, as in `-DNAME=mine`. So macros with values are undefined at the
// end of the headers and defined again for the file, and their values select a copy only if the headers used one.
#include "frontend/precompiled_headers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>

#include "frontend/clang_instance.h"
#include "frontend/dialect_consumer.h"
#include "frontend/leading_includes.h"
#include "nvcc/file_stamps.h"
#include "os/process.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::frontend {
namespace {

using namespace clang;
namespace fs = std::filesystem;

/// Each pass has its own, and one of PyTorch's is 200 MB.
constexpr size_t kMaxCachedHeaders = 8;
constexpr const char* kFileName = "/precompiled/leading_includes.h";

bool gives_value(const std::string& flag) { return flag.starts_with("-D") && flag.find('=') != std::string::npos; }
std::string macro_of(const std::string& flag) { return flag.substr(2, flag.find_first_of("=(") - 2); }

class PrecompileAction : public GeneratePCHAction {
 public:
  PrecompileAction(const Options& options, const Arguments& macros, Lessons& lessons)
      : options_(options), macros_(macros), lessons_(lessons) {}

  bool is_written = false;
  bool uses_values = false;

 private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef file) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.emplace_back(consumer_ = new DialectConsumer);
    if (!consumers.emplace_back(GeneratePCHAction::CreateASTConsumer(compiler, file))) return nullptr;
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    compiler.createSema(TU_Prefix, nullptr);
    Sema& sema = compiler.getSema();
    LambdaNumbers lambdas(options_.relocatable);
    Dialect dialect(sema, options_, lessons_, lambdas);
    consumer_->dialect = &dialect;
    dialect.parse();
    consumer_->dialect = nullptr;
    is_written = compiler.getDiagnosticClient().getNumErrors() == 0 && dialect.leaves_nothing_pending() &&
                 llvm::all_of(macros_, [&](const std::string& flag) { return is_left_alone(sema.PP, flag); });
    if (!is_written) return;
    forget_functions_to_check(sema);
    compiler.getASTConsumer().HandleTranslationUnit(sema.Context);
  }

  bool shouldEraseOutputFiles() override { return !is_written; }

  bool is_left_alone(Preprocessor& preprocessor, const std::string& flag) {
    const MacroDirective* last =
        preprocessor.getLocalMacroDirectiveHistory(preprocessor.getIdentifierInfo(macro_of(flag)));
    const auto* first = dyn_cast_or_null<DefMacroDirective>(last ? last->getPrevious() : nullptr);
    if (!first || first->getPrevious()) return false;
    uses_values |= first->getInfo()->isUsed();
    return preprocessor.getSourceManager().isWrittenInMainFile(last->getLocation());
  }

  const Options& options_;
  const Arguments& macros_;
  Lessons& lessons_;
  DialectConsumer* consumer_ = nullptr;
};

/// Where the copy is if the headers use no macro's value, and where it is if they do.
struct Places {
  fs::path for_any_values, for_these_values;
};

Places places_for(const Arguments& flags, const Arguments& macros, const std::string& text) {
  Hasher key;
  key.add(nvcc::stamp_by_time(os::own_program())).add(text);
  std::error_code error;
  for (size_t i = 0; i < flags.size(); ++i) {
    bool is_folder = i > 0 && (flags[i - 1] == "-I" || flags[i - 1] == "-isystem");
    bool has_folder = flags[i].starts_with("-I") && flags[i].size() > 2;
    key.add(flags[i]);
    if (is_folder || has_folder) key.add(fs::absolute(flags[i].substr(has_folder ? 2 : 0), error).string());
  }
  for (const std::string& flag : macros) key.add(macro_of(flag));
  Hasher with_values = key;
  for (const std::string& flag : macros) with_values.add(flag).add("");
  fs::path folder = cache_directory() / "headers";
  return {folder / (key.finish() + ".pch"), folder / (with_values.add("values").finish() + ".pch")};
}

/// Gives the file that it wrote. That is empty if the headers cannot be precompiled, so that nobody tries again.
fs::path precompile(const Options& options, Arguments flags, const Arguments& macros, std::string text,
                    const Places& places, const std::string& prelude) {
  for (const std::string& flag : macros) text += "#undef " + macro_of(flag) + "\n";
  nvcc::append(flags, macros);
  Lessons lessons;
  for (;;) {
    Messages unreported;  // Their faults are told when they are read as text.
    std::unique_ptr<CompilerInstance> compiler = create_clang(flags, prelude_path(), unreported);
    if (!compiler) return {};
    FrontendOptions& frontend = compiler->getFrontendOpts();
    frontend.Inputs = {FrontendInputFile(kFileName, frontend.Inputs[0].getKind())};
    compiler->getPreprocessorOpts().addRemappedFile(kFileName, llvm::MemoryBuffer::getMemBufferCopy(text).release());
    frontend.OutputFile = places.for_these_values;
    frontend.ProgramAction = clang::frontend::GeneratePCH;
    frontend.DisableFree = false;
    compiler->getLangOpts().PCHInstantiateTemplates = true;
    size_t known = lessons.size();
    PrecompileAction action(options, macros, lessons);
    bool succeeded = compiler->ExecuteAction(action) && action.is_written;
    if (!succeeded && lessons.size() > known) continue;
    // A header that is missing has no stamp to change when it comes.
    if (!compiler->hasSourceManager() || compiler->getDiagnostics().hasFatalErrorOccurred()) return {};

    fs::path product = succeeded && !action.uses_values ? places.for_any_values : places.for_these_values;
    std::error_code error;
    if (succeeded) fs::rename(places.for_these_values, product, error);
    if (!succeeded && !write_file_atomically(product, "").ok()) return {};
    std::string stamps = nvcc::stamp_by_time(prelude) + stamps_of_sources(*compiler);
    return nvcc::record_sources(product, stamps, kMaxCachedHeaders).ok() ? product : fs::path();
  }
}

std::vector<std::string> wanted_headers() {
  const char* setting = std::getenv("HEDDLE_PRECOMPILE");
  SmallVector<StringRef> headers;
  StringRef(setting ? setting : "").split(headers, ':', -1, /*KeepEmpty=*/false);
  return {headers.begin(), headers.end()};
}

}  // namespace

std::optional<PrecompiledHeaders> precompiled_headers(const Options& options, const ClangFlags& flags,
                                                      const Arguments& prelude, const std::string& source) {
  std::vector<std::string> wanted = wanted_headers();
  if (wanted.empty() || prelude[0] != "-include-pch" || cache_directory().empty() ||
      llvm::is_contained(flags.file, "-include"))
    return std::nullopt;
  Result<std::string> text = read_file(source);
  LeadingIncludes leading = text.ok() ? leading_includes(*text, wanted) : LeadingIncludes();
  if (leading.bytes == 0) return std::nullopt;

  Arguments shared, macros, own;
  for (const std::string& flag : flags.file)
    (gives_value(flag) ? macros : flag.starts_with("-cuid=") ? own : shared).push_back(flag);
  Arguments making = flags.language;
  nvcc::append(making, prelude);
  nvcc::append(making, shared);
  Places places = places_for(making, macros, leading.text);
  fs::path product = nvcc::is_current(places.for_any_values)     ? places.for_any_values
                     : nvcc::is_current(places.for_these_values) ? places.for_these_values
                                                                 : fs::path();
  std::error_code error;
  fs::path folder = places.for_any_values.parent_path();
  fs::create_directories(folder, error);
  if (product.empty() && !llvm::sys::fs::access(folder.string(), llvm::sys::fs::AccessMode::Write))
    product = precompile(options, making, macros, leading.text, places, prelude[1]);
  if (fs::is_empty(product, error) || error) return std::nullopt;

  PrecompiledHeaders result{flags.language, leading.bytes};
  for (const Arguments& part : {shared, {"-include-pch", product}, macros, own}) nvcc::append(result.flags, part);
  return result;
}

}  // namespace heddle::frontend
