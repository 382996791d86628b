// Level 1: vectors. As in BLAS, a length below 1 is no error, and does nothing.
#include <algorithm>
#include <climits>
#include <cstring>

#include "libraries/cublas/cublas.h"

namespace heddle::cublas {
namespace {

int64_t length(Call& c) { return std::max<int64_t>(c.size("n", INT_MIN), 0); }

Operand vector(Call& c, const char* name, int64_t n) { return c.vector(name, n, true); }

/// A routine of one vector also does nothing if the step is below 1.
Operand only_vector(Call& c, int64_t n) {
  Operand x = vector(c, "x", n);
  if (x.pitch < 1) x.columns = 0, x.pitch = 1;
  return x;
}

/// For the forms that name their types: the vectors must be alike, and all else of their kind or that of the sums.
std::vector<Operand> checked(Call& c, std::vector<Operand> operands) {
  if (!c.next_is(Word::Kind::DataType)) return operands;
  cudaDataType execution = c.data_type(), x = std::ranges::find(operands, Operand::Form::Strided, &Operand::form)->type;
  bool fits = (x == c.type() || x == CUDA_R_16F || x == CUDA_R_16BF) && part_of(execution) == part_of(c.type());
  for (const Operand& operand : operands) {
    if (operand.form == Operand::Form::Strided) fits &= operand.type == x;
    if (operand.form == Operand::Form::Array)
      fits &= operand.type == x || operand.type == part_of(c.type()) || operand.type == c.type();
  }
  if (!fits) c.unsupported("its data types do not go together");
  return operands;
}

/// The stem for a complex vector and a real scalar: csscal, zdrot.
std::string with_real_scalar(cudaDataType type, const char* stem) {
  return is_complex(type) ? routine_name(part_of(type), stem) : stem;
}

/// The type that several untyped pointers share, which stands `place` arguments from the end.
cudaDataType shared_type(Call& c, size_t place) {
  if (!c.is_named("Ex")) return kUntyped;
  return Call(c.library(), c.name(), c.words().last(place)).data_type();
}

}  // namespace

/// BLAS leaves NaNs to each implementation. NVIDIA's passes over them.
void extreme(Call& c) {
  int64_t n = length(c);
  double sign = c.is_named("max") ? 1 : -1;
  c.submit({only_vector(c, n), c.result().as(CUDA_R_64I)}, [=](Cpu&, const View* v) {
    const View& x = v[0];
    int64_t best = x.columns ? 1 : 0;
    double record = -HUGE_VAL;
    with_blas_type(x.type, [&]<class T>(T) {
      for (int64_t i = 0; i < x.columns; ++i)
        if (double size = sign * taxicab_size(x.at<T>(0, i)); size > record) record = size, best = i + 1;
    });
    *v[1].as<int64_t>() = best;
  });
}

void norm(Call& c) {
  int64_t n = length(c);
  auto operands = checked(c, {only_vector(c, n), c.result()});
  cudaDataType type = c.type(), real = part_of(type);
  std::string stem = c.is_named("sum") ? "asum" : "nrm2";
  Fortran routine(real, is_complex(type) ? routine_name(type, stem) : stem);
  c.submit(operands, [=](Cpu&, const View* v) {
    store(routine.result(real, {v[0].columns, v[0].data, v[0].pitch}), v[1].data, v[1].type);
  });
}

void dot(Call& c) {
  int64_t n = length(c);
  auto operands = checked(c, {vector(c, "x", n), vector(c, "y", n), c.result()});
  cudaDataType type = c.type();
  if (!is_complex(type))
    return c.submit(operands, [=, routine = Fortran(type, "dot")](Cpu&, const View* v) {
      store(routine.result(type, {n, v[0].data, v[0].pitch, v[1].data, v[1].pitch}), v[2].data, type);
    });
  // Compilers differ in how Fortran returns a complex number, so these go through the C interface.
  auto* routine = reinterpret_cast<void (*)(int, void*, int, void*, int, void*)>(
      openblas_symbol("cblas_" + routine_name(type, c.is_named("otc") ? "dotc_sub" : "dotu_sub")));
  operands[2].seen_as = type;
  c.submit(operands, [=](Cpu&, const View* v) {
    routine(int(n), v[0].data, int(v[0].pitch), v[1].data, int(v[1].pitch), v[2].data);
  });
}

void axpy(Call& c) {
  int64_t n = length(c);
  auto operands = checked(c, {n, c.scalar(), vector(c, "x", n), vector(c, "y", n)});
  operands[1].seen_as = c.type();
  c.fortran("axpy", operands);
}

void copy_or_swap(Call& c) {
  int64_t n = length(c);
  Operand x = vector(c, "x", n).as_stored(), y = vector(c, "y", n).as_stored();
  if (x.type != y.type) c.unsupported("x and y must be of one type");
  if (x.type == c.type()) return c.fortran(x.is_written ? "swap" : "copy", {n, x, y});
  c.submit({x, y}, [n, swaps = x.is_written, bytes = bytes_of(x.type)](Cpu&, const View* v) {
    auto place = [&](const View& view, int64_t i) {
      return static_cast<char*>(view.address(0, view.pitch < 0 ? i + 1 - n : i));
    };
    for (int64_t i = 0; i < n; ++i) {
      char *from = place(v[0], i), *to = place(v[1], i);
      swaps ? std::swap_ranges(from, from + bytes, to) : std::copy_n(from, bytes, to);
    }
  });
}

void scal(Call& c) {
  int64_t n = length(c);
  auto operands = checked(c, {c.scalar(), only_vector(c, n)});
  Fortran routine(c.type(), is_complex(operands[0].type) ? "scal" : with_real_scalar(c.type(), "scal"));
  c.submit(operands, [=](Cpu&, const View* v) {
    const View& x = v[1];
    if (v[0].value() != 0.0) return routine({x.columns, v[0].data, x.data, x.pitch});
    // OpenBLAS would store zeros, where a GPU multiplies and so keeps NaNs.
    with_blas_type(x.type, [&]<class T>(T zero) {
      for (int64_t i = 0; i < x.columns; ++i) x.at<T>(0, i) *= zero;
    });
  });
}

void rot(Call& c) {
  int64_t n = length(c);
  Operand x = vector(c, "x", n), y = vector(c, "y", n);
  Operand cosine = c.scalar(shared_type(c, 2)).as(part_of(c.type())), sine = c.scalar(shared_type(c, 2));
  c.skip(c.is_named("Ex"));
  c.fortran(is_complex(sine.type) ? "rot" : with_real_scalar(c.type(), "rot"), checked(c, {n, x, y, cosine, sine}));
}

void rotm(Call& c) {
  int64_t n = length(c);
  Operand x = vector(c, "x", n), y = vector(c, "y", n);
  if (is_complex(x.type)) c.unsupported("it takes no complex vectors");
  c.fortran("rotm", checked(c, {n, x, y, c.scalar(kUntyped, 5)}));
}

void rotg(Call& c) {
  Operand a = c.result(shared_type(c, 5)), b = c.result(shared_type(c, 5));
  c.skip(c.is_named("Ex"));
  c.compute_in(widened(a.type));
  c.fortran("rotg",
            {a, b, c.result(shared_type(c, 2)).as(part_of(c.type())), c.result(shared_type(c, 2)).as(c.type())});
}

void rotmg(Call& c) {
  Operand d1 = c.result();
  if (is_complex(d1.type)) c.unsupported("it takes no complex numbers");
  c.compute_in(widened(d1.type));
  c.fortran("rotmg", {d1, c.result(), c.result(), c.scalar(), c.result(kUntyped, 5)});
}

}  // namespace heddle::cublas
