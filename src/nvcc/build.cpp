#include "nvcc/build.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "image/image.h"
#include "nvcc/frontend_command.h"
#include "nvcc/host_toolchain.h"
#include "nvcc/host_tools.h"
#include "nvcc/older_names.h"
#include "nvcc/output.h"
#include "nvcc/process.h"
#include "nvcc/relocatable_code.h"
#include "nvcc/toolkit.h"
#include "support/files.h"

namespace heddle::nvcc {
namespace {

namespace fs = std::filesystem;

bool is_source(const Input& input) { return input.language != Language::LinkerInput; }

class Build {
 public:
  Build(const Options& options, fs::path scratch) : options_(options), scratch_(std::move(scratch)) {}

  Status run() {
    if (options_.verbose || options_.dry_run) print_settings();
    HEDDLE_TRY(check_inputs());
    if (!options_.dry_run) HEDDLE_TRY(require_host_compiler(options_));
    for (const Input& input : options_.inputs) {
      std::string output = is_source(input) ? output_for(input) : input.path;
      if (is_source(input)) HEDDLE_TRY(compile(input, output));
      linker_inputs_.push_back(output);
    }
    switch (options_.phase) {
      case Phase::DeviceLink: return link_device_code(final_output("a_dlink.o"), relocatable_code_files());
      case Phase::Library: return archive(final_output("a.a"));
      case Phase::Link: return link_and_run(final_output("a.out"));
      default: return {};
    }
  }

 private:
  bool stops_before_linking() const { return options_.phase <= Phase::Compile; }

  /// Build systems read these lines to find the toolkit.
  void print_settings() const {
    std::string top = home();
    const char* path = std::getenv("PATH");
    std::fprintf(stderr, "#$ _HERE_=%s/bin\n#$ TOP=%s\n", top.c_str(), top.c_str());
    std::fprintf(stderr, "#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n#$ PATH=%s\n", top.c_str(), path ? path : "");
    std::fprintf(stderr, "#$ INCLUDES=\"-I%s/include\"\n", top.c_str());
    std::fprintf(stderr, "#$ SYSTEM_INCLUDES=\"-isystem\" \"%s/include/cccl\"\n", top.c_str());
    std::fprintf(stderr, "#$ LIBRARIES=\"-L%s/lib\"\n", top.c_str());
    // CMake takes the first for the default architecture.
    std::string targets = "-arch compute_" + options_.target.name().substr(3);
    for (const image::Target& target : options_.targets) targets += " -target " + target.name();
    std::fprintf(stderr, "#$ DEVICE_FLAGS=%s\n", targets.c_str());
  }

  Status check_inputs() const {
    auto sources = std::ranges::count_if(options_.inputs, is_source);
    if (options_.inputs.empty()) return Status::error("no input files; try `heddle-nvcc program.cu -o program`");
    if (stops_before_linking() && sources == 0) return Status::error("no source file to compile");
    if (stops_before_linking() && sources > 1 && !options_.output.empty()) {
      return Status::error("-o names one file, but each of the " + std::to_string(sources) + " sources has an output");
    }
    for (const Input& input : options_.inputs) {
      if (!is_source(input) || options_.dry_run) continue;
      // The host compiler speaks for itself, and needs no file to answer `-Xcompiler --version`.
      bool is_host_source = input.language == Language::C || input.language == Language::Cxx;
      if (!is_host_source && access(input.path.c_str(), R_OK) != 0) {
        return Status::error("cannot read `" + input.path + "`: " + std::strerror(errno));
      }
      std::error_code error;
      if (fs::is_regular_file(input.path, error) && fs::equivalent(input.path, options_.output, error)) {
        return Status::error("the output `" + options_.output + "` would overwrite a source file");
      }
    }
    return {};
  }

  std::string final_output(const fs::path& default_name) const {
    return options_.output.empty() ? (options_.output_directory / default_name).string() : options_.output;
  }

  std::string output_for(const Input& input) const {
    std::string stem = fs::path(input.path).stem();
    switch (options_.phase) {
      case Phase::Preprocess:
      case Phase::Dependencies: return options_.output.empty() ? "-" : options_.output;
      case Phase::Ptx: return final_output(stem + ".ptx");
      case Phase::Image: return final_output(stem + (asked_for_fatbin() ? ".fatbin" : ".cubin"));
      case Phase::HostSource: return final_output(fs::path(input.path).filename().string() + ".cpp.ii");
      case Phase::Compile: return final_output(stem + ".o");
      default: return intermediate(stem);
    }
  }

  bool asked_for_fatbin() const {
    return std::ranges::count(options_.flags, "-fatbin") || std::ranges::count(options_.flags, "--fatbin");
  }

  /// Sources in different folders may share a name, so a repeated one gets a number.
  std::string intermediate(const std::string& stem) const {
    fs::path folder = options_.keep ? fs::path(options_.keep_directory) : scratch_;
    std::string plain = folder / (stem + ".o");
    if (!std::ranges::count(linker_inputs_, plain)) return plain;
    return folder / (stem + "-" + std::to_string(linker_inputs_.size()) + ".o");
  }

  Status execute(const Arguments& command) const {
    if (options_.verbose || options_.dry_run) {
      std::string line = "#$";
      std::string libraries = "-L" + (home() / "lib").string();
      // CMake finds the link line by the text of LIBRARIES, quotes included.
      for (const std::string& word : command) line += " " + (word == libraries ? '"' + word + '"' : shell_quote(word));
      std::fprintf(stderr, "%s\n", line.c_str());
    }
    return options_.dry_run ? Status() : run_process(command);
  }

  Status run_frontend(const char* action, const std::string& output, const Arguments& inputs) const {
    return execute(FrontendCommand{action, inputs, output, options_.flags}.words(home()));
  }

  Status wrap_ptx(const std::string& input, const std::string& output) const {
    if (options_.dry_run) return {};
    HEDDLE_ASSIGN(std::string ptx, read_file(input));
    return write_output(output, image::write_image(image::image_of_ptx(std::move(ptx), home(), options_.device_debug)));
  }

  Status compile(const Input& input, const std::string& output) const {
    bool device_only = options_.phase == Phase::Ptx || options_.phase == Phase::Image;
    if (input.language == Language::Ptx) {
      if (options_.phase == Phase::Image) return wrap_ptx(input.path, output);
      return Status::error("`" + input.path + "` is PTX, which only -cubin and -fatbin take");
    }
    if (input.language != Language::Cuda) {
      if (device_only || options_.phase == Phase::HostSource)
        return Status::error("`" + input.path + "` is host code; give -x cu to compile it as CUDA");
      return execute(host_compile_command(options_, input, output));
    }
    if (device_only) return run_frontend(options_.phase == Phase::Ptx ? "ptx" : "image", output, {input.path});
    HEDDLE_TRY(run_frontend(options_.phase <= Phase::Dependencies ? "preprocess" : "object", output, {input.path}));
    return options_.keep && !options_.dry_run && options_.phase >= Phase::Compile ? keep_ptx(input, output) : Status();
  }

  /// Named as nvcc names them.
  Status keep_ptx(const Input& input, const std::string& object) const {
    HEDDLE_ASSIGN(std::string bytes, read_file(object));
    HEDDLE_ASSIGN(std::vector<image::Image> images, image::find_images(bytes));
    auto is_named = [](const image::Code& code) { return !code.target.is_stand_in; };
    for (const image::Image& image : images) {
      for (const image::Code& code : image.codes) {
        bool is_only_one = is_named(code) && std::ranges::count_if(image.codes, is_named) == 1;
        std::string extension = is_only_one ? ".ptx" : ".compute_" + code.target.name().substr(3) + ".ptx";
        fs::path name = fs::path(input.path).filename().replace_extension(extension);
        if (!code.text.empty()) HEDDLE_TRY(write_file_atomically(options_.keep_directory / name, code.text));
      }
    }
    return {};
  }

  Arguments relocatable_code_files() const {
    return find_relocatable_code(linker_inputs_, options_.library_directories);
  }

  Status link_device_code(const std::string& output, const Arguments& files) const {
    return run_frontend("link", output, files);
  }

  Status archive(const std::string& output) const {
    Arguments command = {options_.archiver, "rcs", output};
    std::ranges::copy_if(linker_inputs_, std::back_inserter(command),
                         [](const auto& input) { return input.ends_with(".o"); });
    if (!options_.dry_run) unlink(output.c_str());  // The archiver would keep the old members.
    return execute(command);
  }

  Status link_and_run(const std::string& output) {
    if (Arguments files = options_.device_link ? relocatable_code_files() : Arguments(); !files.empty()) {
      std::string object = intermediate("a_dlink");
      HEDDLE_TRY(link_device_code(object, files));
      linker_inputs_.insert(linker_inputs_.begin(), object);
    }
    append(linker_inputs_, flags_for_older_names(linker_inputs_, options_.library_directories));
    HEDDLE_TRY(execute(link_command(options_, linker_inputs_, output)));
    if (!options_.run) return {};
    Arguments command = {fs::absolute(output)};
    append(command, options_.run_arguments);
    return execute(command);
  }

  const Options& options_;
  fs::path scratch_;
  Arguments linker_inputs_;
};

}  // namespace

Status build(const Options& options) {
  HEDDLE_ASSIGN(TemporaryDirectory scratch, TemporaryDirectory::create());
  return Build(options, scratch.path()).run();
}

}  // namespace heddle::nvcc
