#include "frontend/clang_instance.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Basic/Version.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "nvcc/file_stamps.h"
#include "nvcc/toolkit.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::frontend {
namespace {

namespace fs = std::filesystem;

/// Precompiled preludes that the cache keeps. Each is a few megabytes.
constexpr size_t kMaxCachedPreludes = 48;

class MessageCollector : public clang::DiagnosticConsumer {
 public:
  MessageCollector(clang::DiagnosticOptions& options, Messages& messages)
      : printer_(stream_, options), messages_(messages) {
    stream_.enable_colors(options.ShowColors);
  }

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer_.EndSourceFile(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    printer_.HandleDiagnostic(level, diagnostic);
    if (level != clang::DiagnosticsEngine::Note || messages_.empty()) messages_.emplace_back();
    constexpr std::string_view kClangFlag = "-fgpu-rdc";
    if (size_t place = text_.find(kClangFlag); place != std::string::npos)
      text_.replace(place, kClangFlag.size(), "-rdc=true");
    messages_.back() += text_;
    text_.clear();
  }

 private:
  std::string text_;
  llvm::raw_string_ostream stream_{text_};
  clang::TextDiagnosticPrinter printer_;
  Messages& messages_;
};

/// NVIDIA's headers may lie in /usr/include or /usr/local/include. One that stood in for a header that Heddle lacks
/// would fail obscurely or tie the program to NVIDIA's libraries, and only on some machines. So they do not exist.
class WithoutNvidiaHeaders : public llvm::vfs::ProxyFileSystem {
 public:
  WithoutNvidiaHeaders() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (file && is_nvidia_header(path.str())) return std::make_error_code(std::errc::no_such_file_or_directory);
    return file;
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    auto found = ProxyFileSystem::status(path);
    if (found && found->isRegularFile() && is_nvidia_header(path.str())) {
      return std::make_error_code(std::errc::no_such_file_or_directory);
    }
    return found;
  }

 private:
  bool is_nvidia_header(const std::string& path) {
    constexpr size_t kNoticeBytes = 1024;
    llvm::StringRef folder = llvm::sys::path::parent_path(path);
    auto [entry, is_new] = has_toolkit_.try_emplace(folder, false);
    if (is_new) entry->second = llvm::sys::fs::exists(folder + "/crt/host_config.h");
    if (!entry->second) return false;
    Result<std::string> text = read_file(path);
    return text.ok() && llvm::StringRef(*text).take_front(kNoticeBytes).contains_insensitive("NVIDIA Corporation");
  }

  llvm::StringMap<bool> has_toolkit_;
};

/// Hears what clang's driver says of a command line.
struct FlagListener : clang::DiagnosticConsumer {
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    unsigned id = diagnostic.getID();
    if (id == clang::diag::err_drv_unknown_argument || id == clang::diag::err_drv_unknown_argument_with_suggestion ||
        id == clang::diag::err_drv_unsupported_opt) {
      const std::string& flag = diagnostic.getArgStdStr(0);
      if (flag.starts_with("-f") || flag.starts_with("-m")) return unknown_flags.push_back(flag);
    }
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    errors.push_back("heddle-nvcc: error: " + std::string(text) + "\n");
  }

  Arguments unknown_flags;
  Messages errors;
};

std::shared_ptr<clang::CompilerInvocation> create_invocation(Arguments flags, const std::string& source,
                                                             Messages& messages) {
  std::string program = nvcc::llvm_programs() / "clang++";
  std::vector<const char*> arguments = {program.c_str()};
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  arguments.push_back(source.c_str());

  FlagListener listener;
  clang::DiagnosticOptions options;
  auto engine =
      llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(clang::DiagnosticIDs::create(), options, &listener, false);
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(arguments, {.Diags = engine});
  size_t dropped = 0;
  for (const std::string& flag : listener.unknown_flags) {
    messages.push_back("heddle-nvcc: warning: ignoring `" + flag +
                       "`: host code in a CUDA file is compiled by clang\n");
    dropped += std::erase(flags, flag);
  }
  if (dropped) return create_invocation(flags, source, messages);
  nvcc::append(messages, listener.errors);
  return listener.errors.empty() ? invocation : nullptr;
}

/// A precompiled prelude has the macros that come before it, with what its headers made of them: <features.h> raises
/// _XOPEN_SOURCE. clang would define them again.
Arguments without_macros_of_prelude(Arguments flags) {
  auto prelude = std::ranges::find(flags, "-include-pch");
  if (prelude == flags.end()) return flags;
  // clang's driver defines the list of targets again whatever it is given, so the flags that replace that must stay.
  auto is_macro = [](const std::string& flag) {
    return (flag.starts_with("-D") || flag.starts_with("-U")) && flag.size() > 2 &&
           !flag.substr(2).starts_with("__CUDA_ARCH_LIST__");
  };
  flags.erase(std::remove_if(flags.begin(), prelude, is_macro), prelude);
  return flags;
}

bool precompile(const Arguments& language_flags, const fs::path& precompiled) {
  std::error_code error;
  fs::create_directories(precompiled.parent_path(), error);
  if (llvm::sys::fs::access(precompiled.parent_path().string(), llvm::sys::fs::AccessMode::Write)) return false;
  // Its faults are told when it is read as text.
  Messages unreported;
  Arguments flags = language_flags;
  flags.emplace_back("-w");
  std::unique_ptr<clang::CompilerInstance> compiler = create_clang(flags, prelude_path(), unreported);
  if (!compiler) return false;
  compiler->getFrontendOpts().OutputFile = precompiled;  // clang renames the finished file into place.
  compiler->getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
  compiler->getLangOpts().PCHInstantiateTemplates = true;
  clang::GeneratePCHAction action;
  return compiler->ExecuteAction(action) &&
         nvcc::record_sources(precompiled, stamps_of_sources(*compiler), kMaxCachedPreludes).ok();
}

}  // namespace

std::unique_ptr<clang::CompilerInstance> create_clang(const Arguments& flags, const std::string& source,
                                                      Messages& messages) {
  std::shared_ptr<clang::CompilerInvocation> invocation =
      create_invocation(without_macros_of_prelude(flags), source, messages);
  if (!invocation) return nullptr;
  // prelude_flags checks more than clang would, and allows more macros.
  invocation->getPreprocessorOpts().DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  invocation->getFrontendOpts().DisableFree = true;
  auto compiler = std::make_unique<clang::CompilerInstance>(invocation);
  compiler->createVirtualFileSystem(llvm::makeIntrusiveRefCnt<WithoutNvidiaHeaders>());
  compiler->createDiagnostics(new MessageCollector(compiler->getDiagnosticOpts(), messages));
  compiler->setVerboseOutputStream(llvm::nulls());  // For its count of errors, which is one pass's alone.
  return compiler;
}

std::string stamps_of_sources(const clang::CompilerInstance& compiler) {
  std::string stamps;
  const clang::SourceManager& sources = compiler.getSourceManager();
  for (const auto& [file, contents] : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
    stamps += nvcc::stamp_by_time(file.getName().str());
  return stamps;
}

bool preprocess(const Arguments& flags, const std::string& source, const std::string& output, Messages& messages) {
  std::unique_ptr<clang::CompilerInstance> compiler = create_clang(flags, source, messages);
  if (!compiler) return false;
  compiler->getFrontendOpts().OutputFile = output;
  compiler->getPreprocessorOutputOpts().ShowCPP = true;
  clang::PrintPreprocessedAction action;
  return compiler->ExecuteAction(action);
}

Arguments prelude_flags(const Arguments& language_flags) {
  Hasher key;
  key.add(nvcc::heddle_version())
      .add(clang::getClangFullVersion())
      .add(nvcc::stamp_by_time(nvcc::llvm_libraries() / "libclang-cpp.so"));
  for (const std::string& flag : language_flags) key.add(flag);
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    key.add(std::getenv(variable) ? std::getenv(variable) : "");
  std::string name = key.finish() + ".pch";

  fs::path installed = nvcc::home() / "lib/heddle/preludes" / name;
  bool in_place = std::getenv("HEDDLE_PRECOMPILE_IN_PLACE") != nullptr;
  // A home folder may be shared with machines of other kinds.
  bool for_this_cpu = std::ranges::any_of(language_flags, [](const auto& flag) { return flag.ends_with("=native"); });
  if (nvcc::is_current(installed)) return {"-include-pch", installed};
  if (!for_this_cpu && (in_place || !cache_directory().empty())) {
    fs::path cached = in_place ? installed : cache_directory() / "preludes" / name;
    if (nvcc::is_current(cached) || precompile(language_flags, cached)) return {"-include-pch", cached};
  }
  return {"-include", prelude_path()};
}

}  // namespace heddle::frontend
