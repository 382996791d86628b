// The objects that only the driver API has. Like the rest of the runtime, they are guarded by its lock.
#pragma once

#include <cuda.h>

#include "backend/virtual_memory.h"
#include "runtime/module.h"

namespace heddle::runtime {

struct Link;

/// To the core, a library is a program, and each `CUkernel` is one of its symbols.
struct Library {
  Program* program = nullptr;
  std::map<std::string, std::shared_ptr<struct LibraryKernel>, std::less<>> kernels;
};

struct LibraryKernel {
  Library& library;
  const ptx::Function& declaration;
};

/// What `cuFuncSetBlockShape` and `cuParamSet*` have said for the next `cuLaunchGrid`.
struct StagedLaunch {
  dim3 block;
  unsigned shared_bytes = 0;
  std::vector<std::byte> parameters;
};

/// A texture or surface reference. Its settings come one at a time, so they reach the device only with a launch.
struct Reference {
  std::weak_ptr<Module> module;
  size_t variable = 0;
  bool is_surface = false;
  std::optional<CUDA_RESOURCE_DESC> resource;
  CUarray_format format = CU_AD_FORMAT_FLOAT;
  unsigned channels = 1;
  CUDA_TEXTURE_DESC sampling{};
  bool has_changed = false;
};

struct PhysicalAllocation {
  CUmemAllocationProp properties{};
  std::optional<size_t> bytes;  ///< Not known of one that was imported.
  std::shared_ptr<backend::PhysicalMemory> backend;
  int references = 0;
};

struct Mapping {
  size_t bytes = 0;
  std::shared_ptr<PhysicalAllocation> memory;
  std::map<int, CUmemAccess_flags> access;  ///< Of each device that has any.
};

struct Reservation {
  size_t bytes = 0;
  std::map<Address, Mapping> mappings;
};

/// What is noted about an object of the core's, which may go first.
template <class Object, class Note>
using Notes = std::map<std::weak_ptr<Object>, Note, std::owner_less<>>;

template <class Object, class Note>
Note& note_on(Notes<Object, Note>& notes, const std::shared_ptr<Object>& object) {
  if (!notes.contains(object)) std::erase_if(notes, [](const auto& entry) { return entry.first.expired(); });
  return notes[object];
}

struct DriverState {
  static DriverState& of(Call& call) {
    if (!call.runtime.driver) call.runtime.driver = std::make_shared<DriverState>();
    return *call.runtime.driver;
  }

  Handles<Library> libraries;
  Handles<LibraryKernel> kernels;
  Handles<Link> links;
  Handles<Reference> references;
  Handles<PhysicalAllocation> physical_allocations;
  std::map<Address, Reservation> reservations;
  std::map<const Context*, int> attachments;  ///< By `cuCtxAttach`.
  Notes<Function, StagedLaunch> staged_launches;
  Notes<Allocation, uint64_t> buffer_ids;
};

/// Brings the device's texture and surface references up to date, ahead of a launch.
Status apply_references(Call& call);

}  // namespace heddle::runtime
