// Host code must also pass g++ under nvcc, which is stricter. So some errors are let pass only in device code.
#include "frontend/dialect/learner.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Sema/Sema.h>

#include "frontend/dialect/sema_hooks.h"
#include "frontend/dialect/space.h"

namespace heddle::frontend {
namespace {

using namespace clang;

/// clang would stop at the errors that it shows. Going on finds all the lessons in one parse.
constexpr unsigned kErrorsToLearnFrom = 2000;

/// A `case` label may pass by an initializer, but not by a destructor or the length of an array.
bool forbids_jump(unsigned note) {
  return llvm::is_contained<unsigned>({diag::note_protected_by_variable_nontriv_destructor, diag::note_protected_by_vla,
                                       diag::note_protected_by_cleanup, diag::note_protected_by_constexpr_if},
                                      note);
}

const NamedDecl* declaration_argument(const Diagnostic& diagnostic, unsigned index) {
  return diagnostic.getArgKind(index) == DiagnosticsEngine::ak_nameddecl
             ? reinterpret_cast<const NamedDecl*>(diagnostic.getRawArg(index))
             : nullptr;
}

/// Whether an argument is the global namespace or a class template.
bool is_open_scope(const Diagnostic& diagnostic, unsigned index) {
  if (diagnostic.getArgKind(index) != DiagnosticsEngine::ak_declcontext) return false;
  const auto* scope = reinterpret_cast<const DeclContext*>(diagnostic.getRawArg(index));
  return scope->isTranslationUnit() || scope->isDependentContext();
}

}  // namespace

Learner::Learner(Sema& sema, const nvcc::Options& options, const ExecutionSpaces& spaces, Lessons& lessons)
    : ForwardingDiagnosticConsumer(*sema.Diags.getClient()),
      sema_(sema),
      options_(options),
      spaces_(spaces),
      lessons_(lessons),
      applied_(lessons),
      client_(*sema.Diags.getClient()),
      owned_client_(sema.Diags.takeClient()) {
  sema.Diags.setClient(this, false);
  sema.Diags.setErrorLimit(kErrorsToLearnFrom);
  // Only the notes of this warning say why the length of an array is no constant. As a remark, it outlives -w.
  sema.Diags.setSeverity(diag::ext_vla_cxx_in_gnu_mode, diag::Severity::Remark, SourceLocation());
  // The host pass has no GPU, so it would warn of every `__launch_bounds__` that limits a cluster.
  if (!sema.getLangOpts().CUDAIsDevice)
    sema.Diags.setSeverity(diag::warn_cuda_maxclusterrank_sm_90, diag::Severity::Ignored, SourceLocation());
}

Learner::~Learner() { sema_.Diags.setClient(owned_client_.release()); }

void Learner::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) {
  if (level == DiagnosticsEngine::Note) {
    bool is_fault = last_error_ == diag::err_switch_into_protected_scope && forbids_jump(diagnostic.getID());
    show(is_fault ? DiagnosticsEngine::Error : level, diagnostic, is_fault);
    if (last_error_) learn_from_note(diagnostic);
    return;
  }
  bool is_error = level >= DiagnosticsEngine::Error;
  bool is_variable_array = diagnostic.getID() == diag::ext_vla_cxx_in_gnu_mode;
  last_error_ = (is_variable_array ? in_device_code() : is_error) ? diagnostic.getID() : 0;
  last_error_location_ = diagnostic.getLocation();
  bool is_silent = is_variable_array || is_about_hook(diagnostic) || is_for_host_compiler_alone(diagnostic) ||
                   forgives_non_literal_variable(diagnostic);
  if (!is_silent && (!is_error || !is_forgiven(diagnostic))) {
    show(level, diagnostic, true);
    if (is_error) learn_from_error(diagnostic);
    return;
  }
  shows_notes_ = false;
  if (!is_silent && !options_.no_warnings)
    show(options_.warnings_are_errors ? level : DiagnosticsEngine::Warning, diagnostic, true);
  if (is_error && client_.getNumErrors() == 0) forget_errors(sema_.Diags);
}

void Learner::show(DiagnosticsEngine::Level level, const Diagnostic& diagnostic, bool starts_message) {
  unsigned limit = sema_.Diags.getDiagnosticOptions().ErrorLimit;
  if (starts_message) shows_notes_ = limit == 0 || client_.getNumErrors() < limit;
  if (shows_notes_) ForwardingDiagnosticConsumer::HandleDiagnostic(level, diagnostic);
}

bool Learner::in_device_code() const {
  return is_device_only(sema_.getCurFunctionDecl(/*AllowLambda=*/true)) || is_device_only(sema_.getCurFunctionDecl());
}

bool Learner::instantiates_device_code() const {
  return llvm::any_of(sema_.CodeSynthesisContexts, [](const Sema::CodeSynthesisContext& context) {
    return context.Kind == Sema::CodeSynthesisContext::TemplateInstantiation &&
           host_needs_no_body(dyn_cast_or_null<FunctionDecl>(context.Entity));
  });
}

/// The host compiler never sees the bodies of device functions, so its flags raise no warning there. The device pass
/// gives those that are due.
bool Learner::is_for_host_compiler_alone(const Diagnostic& diagnostic) const {
  const DiagnosticIDs& kinds = *sema_.Diags.getDiagnosticIDs();
  if (sema_.getLangOpts().CUDAIsDevice || !kinds.isWarningOrExtension(diagnostic.getID())) return false;
  // Some warnings wait until Sema has left the function.
  return in_device_code() || spaces_.is_in_device_function(diagnostic.getLocation());
}

/// In a template, `constexpr` holds only for the instances that can be, so nvcc allows any variable there, as C++23
/// does.
bool Learner::forgives_non_literal_variable(const Diagnostic& error) {
  FunctionDecl* function = sema_.getCurFunctionDecl(/*AllowLambda=*/true);
  if (error.getID() != diag::err_constexpr_local_var_non_literal_type || !function || !function->isTemplated())
    return false;
  restore_forgiven_function();
  forgiven_function_ = function;
  return true;
}

void Learner::restore_forgiven_function() {
  if (FunctionDecl* function = std::exchange(forgiven_function_, nullptr)) function->setInvalidDecl(false);
}

bool Learner::is_forgiven(const Diagnostic& error) const {
  switch (error.getID()) {
    case diag::err_found_in_dependent_base: return in_device_code() && sema_.getCurrentThisType().isNull();
    case diag::err_switch_into_protected_scope:
    case diag::err_template_param_shadow: return in_device_code();
    case diag::err_alignas_underaligned:
    case diag::err_non_c_like_anon_struct_in_typedef: return true;
    default: return false;
  }
}

void Learner::learn_from_error(const Diagnostic& error) {
  auto learn = [&](Lesson lesson) { lessons_.learn(error.getLocation(), lesson); };
  if (applied_.has(error.getLocation(), Lesson::StaticMemberOfObject)) learn(Lesson::NotStaticMember);
  if (!sema_.getLangOpts().CUDAIsDevice && instantiates_device_code()) lessons_.learn({}, Lesson::EmptyDeviceInstances);
  // An overload that is hidden from the other side's code can lead to any error there.
  if (in_device_code() != sema_.getLangOpts().CUDAIsDevice) learn_of_current_function(Lesson::NamesOtherSide);
  switch (error.getID()) {
    case diag::err_bad_reinterpret_cast_small_int: return in_device_code() ? learn(Lesson::TruncatedPointer) : void();
    case diag::err_typecheck_comparison_of_pointer_integer:
      return in_device_code() ? learn(Lesson::PointerAgainstZero) : void();
    case diag::err_typecheck_ordered_comparison_of_pointer_and_zero: return learn(Lesson::PointerAgainstZero);
    case diag::err_typecheck_pointer_arith_void_type: return learn_of_void_pointers(error);
    case diag::err_variable_object_no_init: return learn(Lesson::InitializedVariableArray);
    case diag::err_missing_dependent_template_keyword: return learn(Lesson::TemplateBeforeName);
    case diag::err_template_kw_missing:
    case diag::err_ovl_unresolvable:
    case diag::err_bound_member_function: return learn(Lesson::DependentTemplate);
    case diag::err_typename_missing:
      return in_device_code() && sema_.inTemplateInstantiation() ? learn(Lesson::DependentType) : void();
    case diag::err_found_in_dependent_base: return in_device_code() ? learn(Lesson::MemberOfDependentBase) : void();
    case diag::err_template_kw_refers_to_non_template: return learn(Lesson::NeedlessTemplate);
    case diag::err_param_default_argument_references_param: return learn(Lesson::ParameterAsOwnDefault);
    case diag::err_attribute_not_type_attr: return learn(Lesson::MisplacedAlignment);
    case diag::err_ref_bad_target:
      return isa<FunctionDecl>(declaration_argument(error, 2)) ? learn_of_current_function(Lesson::NamesOtherSide)
                                                               : void();
    // nvcc leaves members unchecked until the template has arguments.
    case diag::err_no_member:
    case diag::err_no_member_suggest:
      if (!is_open_scope(error, 1)) return;
      [[fallthrough]];
    case diag::err_incomplete_member_access:
    case diag::err_typecheck_assign_const:
    case diag::err_access:
      return sema_.CurContext->isDependentContext() ? learn_of_current_function(Lesson::LateTemplate) : void();
    default: return;
  }
}

void Learner::learn_from_note(const Diagnostic& note) {
  switch (note.getID()) {
    case diag::note_ovl_candidate_bad_target: return learn_of_current_function(Lesson::NamesOtherSide);
    case diag::note_cuda_ovl_candidate_target_mismatch: return learn_space_of_template(note.getLocation());
    case diag::note_constexpr_this:
    case diag::note_constexpr_function_param_value_unknown:
      return lessons_.learn(note.getLocation(), Lesson::StaticMemberOfObject);
    case diag::note_constexpr_unscoped_enum_out_of_range:
      if (const NamedDecl* enumeration = declaration_argument(note, 3))
        lessons_.learn(enumeration->getLocation(), Lesson::OpenEnumeration);
      return;
    default: return;
  }
}

void Learner::learn_of_current_function(Lesson lesson) {
  // A lambda is parsed with the function around it, but has its own side.
  const FunctionDecl* function = sema_.getCurFunctionDecl(/*AllowLambda=*/lesson == Lesson::NamesOtherSide);
  if (!function || function->isImplicit()) return;
  if (lesson == Lesson::NamesOtherSide && function->hasAttr<CUDAHostAttr>() && function->hasAttr<CUDADeviceAttr>())
    return;
  lessons_.learn(pattern_of(function)->getLocation(), lesson);
}

/// The error is at the operator, and its range is the pointer.
void Learner::learn_of_void_pointers(const Diagnostic& error) {
  if (!error.getLocation().isValid()) return;
  const SourceManager& sources = sema_.SourceMgr;
  StringRef operation(sources.getCharacterData(sources.getSpellingLoc(error.getLocation())), 2);
  if (operation == "++" || operation == "--" || error.getRanges().size() != 1) return;  // nvcc too refuses these.
  lessons_.learn(error.getRange(0).getBegin(), Lesson::VoidPointerBegin);
  lessons_.learn(error.getRange(0).getEnd(), Lesson::VoidPointerEnd);
}

/// To nvcc an instantiation has its template's space, whatever it says. A specialization may have another, so then the
/// template and the specialization both get both.
void Learner::learn_space_of_template(SourceLocation location) {
  if (sema_.SourceMgr.isLoadedSourceLocation(location)) lessons_.learn(location, Lesson::NeedsText);
  Space space = spaces_.space_of_template(location);
  if (space.global) return;
  if (last_error_ == diag::err_function_template_spec_no_match) {
    lessons_.learn(location, Lesson::HostAndDevice);
    space = {.host = true, .device = true};
  }
  lessons_.learn(last_error_location_, !space.device ? Lesson::OfHostTemplate
                                       : space.host  ? Lesson::OfHostDeviceTemplate
                                                     : Lesson::OfDeviceTemplate);
}

}  // namespace heddle::frontend
