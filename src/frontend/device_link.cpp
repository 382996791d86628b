#include "frontend/device_link.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <list>
#include <set>

#include "frontend/compile.h"
#include "frontend/each_target.h"
#include "frontend/registration.h"
#include "image/image.h"
#include "image/relocatable.h"
#include "nvcc/targets.h"
#include "nvcc/toolkit.h"
#include "support/gpu_models.h"

namespace heddle::frontend {
namespace {

using namespace llvm;
using image::kIdentifierBytes;

struct Record : image::Unit {
  std::string file;
  bool in_archive;
};

struct Contents {
  std::list<Record> records;
  std::set<std::string> already_linked;
};

Status file_error(StringRef file, const std::string& problem) {
  return Status::error("`" + file.str() + "`: " + problem);
}

Status read_records(StringRef section, StringRef file, bool in_archive, Contents& contents) {
  Result<std::vector<image::Unit>> units = image::read_units(section);
  if (!units.ok()) return file_error(file, units.status().message());
  for (image::Unit& unit : *units) contents.records.push_back({std::move(unit), file.str(), in_archive});
  return {};
}

Status read_binary(const object::Binary& binary, StringRef file, bool in_archive, Contents& contents) {
  if (const auto* archive = dyn_cast<object::Archive>(&binary)) {
    Error error = Error::success();
    Status status;
    for (const object::Archive::Child& child : archive->children(error)) {
      auto member = expectedToOptional(child.getAsBinary());
      if (member && status.ok()) status = read_binary(**member, file, true, contents);
    }
    return error ? file_error(file, toString(std::move(error))) : status;
  }
  const auto* object = dyn_cast<object::ObjectFile>(&binary);
  if (!object) return {};
  for (const object::SectionRef& section : object->sections()) {
    std::string_view name = expectedToOptional(section.getName()).value_or("");
    StringRef bytes = expectedToOptional(section.getContents()).value_or("");
    if (name == image::kRelocatableSection) HEDDLE_TRY(read_records(bytes, file, in_archive, contents));
    for (; name == image::kLinkedSection && !bytes.empty(); bytes = bytes.substr(kIdentifierBytes)) {
      contents.already_linked.insert(bytes.take_front(kIdentifierBytes).str());
    }
  }
  return {};
}

Result<Contents> read_files(const Arguments& files) {
  Contents contents;
  for (const std::string& file : files) {
    auto binary = object::createBinary(file);
    if (!binary) return file_error(file, toString(binary.takeError()));
    HEDDLE_TRY(read_binary(*binary->getBinary(), file, false, contents));
  }
  std::erase_if(contents.records,
                [&](const Record& r) { return !contents.already_linked.insert(r.identifier).second; });
  contents.records.sort([](const Record& a, const Record& b) { return a.in_archive < b.in_archive; });
  return contents;
}

Status resolve_repeated_definitions(Module& module, const Record& record, const Module& program) {
  for (GlobalValue& symbol : module.global_values()) {
    const GlobalValue* earlier = program.getNamedValue(symbol.getName());
    auto is_strong = [](const GlobalValue* s) { return s && s->hasExternalLinkage() && !s->isDeclaration(); };
    if (!is_strong(&symbol) || !is_strong(earlier)) continue;
    if (!record.in_archive)
      return file_error(record.file, "`" + demangle(symbol.getName()) + "` is defined in another file too");
    symbol.setLinkage(GlobalValue::WeakAnyLinkage);
  }
  return {};
}

/// A file with no functions suits any target.
Result<image::Target> target_of_bitcode(const std::string& bitcode, const std::string& file) {
  LLVMContext context;
  auto module = getLazyBitcodeModule(MemoryBufferRef(bitcode, file), context);
  if (!module) return file_error(file, toString(module.takeError()));
  for (const Function& function : **module)
    if (auto target = image::parse_target(function.getFnAttribute("target-cpu").getValueAsString())) return *target;
  return image::Target{models::kArchitectures[0].capability};
}

/// The newest that a program for `target` may hold.
const image::Code* code_for(const Record& record, const image::Target& target) {
  auto found = find_if(reverse(record.codes), [&](const image::Code& code) {
    return !code.text.empty() && code.target.runs_on(target.capability) && code.target.order() <= target.order();
  });
  return found == record.codes.rend() ? nullptr : &*found;
}

Result<std::vector<image::Target>> targets_to_link(std::list<Record>& records) {
  std::vector<image::Target> targets;
  for (Record& record : records) {
    for (image::Code& code : record.codes) {
      if (!code.target.capability) {
        HEDDLE_ASSIGN(code.target, target_of_bitcode(code.text, record.file));
      }
      if (!code.text.empty()) targets.push_back(code.target);
    }
  }
  std::erase_if(targets, [&](const image::Target& target) {
    return !all_of(records, [&](const Record& record) { return code_for(record, target); });
  });
  if (targets.empty()) return Status::error("no target suits all of the device code; compile it with the same -arch");
  return nvcc::sorted_and_merged(std::move(targets));
}

Result<std::string> link_for_target(const std::list<Record>& records, const Options& options, LLVMContext& context) {
  Module program("device link", context);
  for (const Record& record : records) {
    auto module = parseBitcodeFile(MemoryBufferRef(code_for(record, options.target)->text, record.file), context);
    if (!module) return file_error(record.file, toString(module.takeError()));
    HEDDLE_TRY(resolve_repeated_definitions(**module, record, program));
    // The linker drops a template's instance that nothing in device code refers to, but the host may launch it.
    for (GlobalValue& symbol : (*module)->global_values()) {
      if (symbol.hasLinkOnceODRLinkage()) symbol.setLinkage(GlobalValue::WeakODRLinkage);
    }
    if (Linker::linkModules(program, std::move(*module))) return file_error(record.file, "cannot link its device code");
  }
  HEDDLE_ASSIGN(image::Code code, compile_to_code(program, options, Externals::Refused, Texts::AlsoForGpus));
  return image::write_codes({code});
}

Result<std::string> emit_host_object(Module& module) {
  std::string error;
  Triple triple(sys::getProcessTriple());
  const Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) return Status::error(error);
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(triple, "generic", "", {}, Reloc::PIC_));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(object);
}

Result<std::string> link_to_object(const Arguments& files, Options& options, PassOutput& output) {
  HEDDLE_ASSIGN(Contents contents, read_files(files));
  Module host("device link", create_context(output));
  if (contents.records.empty()) return emit_host_object(host);

  HEDDLE_ASSIGN(options.targets, targets_to_link(contents.records));
  options.target = options.targets[0];
  options.relocatable = true;
  options.device_debug = std::ranges::any_of(contents.records, &Record::debug);
  output = for_each_target(options, [&](const Options& one) {
    PassOutput linked = {.succeeded = true};
    finish_with(linked, link_for_target(contents.records, one, create_context(linked)));
    return linked;
  });
  if (!output.succeeded) return std::string();

  std::vector<std::string> identifiers;
  for (const Record& record : contents.records) identifiers.push_back(record.identifier);
  define_linked_registration(host, identifiers);
  embed_image(host, image::write_image({codes_in(output), nvcc::home(), options.device_debug}));
  embed_in_section(host, image::kLinkedSection, join(identifiers, ""));
  return emit_host_object(host);
}

}  // namespace

PassOutput link_device_code(const Arguments& files, Options options) {
  PassOutput output = {.succeeded = true};
  finish_with(output, link_to_object(files, options, output));
  return output;
}

}  // namespace heddle::frontend
