#include "frontend/device_link.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <cstring>
#include <list>
#include <set>

#include "abi/device_image.h"
#include "frontend/device_code.h"
#include "frontend/registration.h"
#include "nvcc/relocatable_code.h"
#include "support/files.h"

namespace heddle::frontend {
namespace {

using namespace llvm;
using nvcc::RelocatableHeader;

constexpr size_t kIdentifierBytes = sizeof(RelocatableHeader::identifier);

struct Record {
  std::string file;
  std::string identifier;
  std::string bitcode;
  uint32_t image_flags;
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
  while (!section.empty()) {
    RelocatableHeader header = {};
    std::memcpy(&header, section.data(), std::min(sizeof header, section.size()));
    section = section.substr(sizeof header);
    if (std::memcmp(header.magic, nvcc::kRelocatableMagic, sizeof header.magic) != 0 ||
        header.bitcode_bytes > section.size()) {
      return file_error(file, "its relocatable device code is damaged; compile it again");
    }
    if (header.version > nvcc::kRelocatableVersion) {
      return file_error(file, "it was compiled by a newer Heddle; compile it again, or link with that one");
    }
    contents.records.push_back({file.str(), std::string(header.identifier, kIdentifierBytes),
                                section.take_front(header.bitcode_bytes).str(), header.image_flags, in_archive});
    section = section.substr(alignTo(header.bitcode_bytes, 8));
  }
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
    if (name == nvcc::kRelocatableSection) HEDDLE_TRY(read_records(bytes, file, in_archive, contents));
    for (; name == nvcc::kLinkedSection && !bytes.empty(); bytes = bytes.substr(kIdentifierBytes)) {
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

int architecture_of(const Module& module) {
  int number = 0;
  for (const Function& function : module) {
    StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
    if (cpu.consume_front("sm_") && !cpu.getAsInteger(10, number)) break;
  }
  return number;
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

}  // namespace

std::string make_relocatable_record(const Module& module, const std::string& identifier, uint32_t image_flags) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  RelocatableHeader header = {{}, nvcc::kRelocatableVersion, image_flags, {}, bitcode.size()};
  std::memcpy(header.magic, nvcc::kRelocatableMagic, sizeof header.magic);
  identifier.copy(header.identifier, kIdentifierBytes);
  bitcode.resize(alignTo(bitcode.size(), 8));
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + bitcode;
}

Result<std::string> link_device_code(const Arguments& files, Options options, LLVMContext& context) {
  HEDDLE_ASSIGN(Contents contents, read_files(files));
  Module host("device link", context);
  if (contents.records.empty()) return emit_host_object(host);

  Module program("device link", context);
  std::vector<std::string> identifiers;
  uint32_t image_flags = 0;
  int architecture = 0;
  for (const Record& record : contents.records) {
    auto module = parseBitcodeFile(MemoryBufferRef(record.bitcode, record.file), context);
    if (!module) return file_error(record.file, toString(module.takeError()));
    architecture = std::max(architecture, architecture_of(**module));
    HEDDLE_TRY(resolve_repeated_definitions(**module, record, program));
    // The linker drops a template's instance that nothing in device code refers to, but the host may launch it.
    for (GlobalValue& symbol : (*module)->global_values()) {
      if (symbol.hasLinkOnceODRLinkage()) symbol.setLinkage(GlobalValue::WeakODRLinkage);
    }
    if (Linker::linkModules(program, std::move(*module))) return file_error(record.file, "cannot link its device code");
    identifiers.push_back(record.identifier);
    image_flags |= record.image_flags;
  }
  options.architectures = {architecture};
  options.relocatable = true;
  options.device_debug = (image_flags & abi::kImageDebug) != 0;
  HEDDLE_ASSIGN(std::string ptx, compile_to_ptx(program, options, Externals::Refused, Texts::AlsoForGpus));

  define_linked_registration(host, identifiers);
  embed_image(host, make_image(ptx, image_flags));
  embed_in_section(host, nvcc::kLinkedSection, join(identifiers, ""));
  return emit_host_object(host);
}

}  // namespace heddle::frontend
