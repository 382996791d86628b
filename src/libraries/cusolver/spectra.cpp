// Eigenvalues and singular values. cuSOLVER has several methods for each, for a GPU's sake; LAPACK's one serves them
// all.
#include <algorithm>

#include "libraries/cusolver/cusolver.h"

namespace heddle::cusolver {
namespace {

char wants_vectors(Call& c) { return c.option("the mode", "NV"); }

char job(Call& c, std::string_view letters) {
  auto letter = char(std::toupper(c.next().as<unsigned char>()));
  if (letters.find(letter) == letters.npos) c.invalid("a job must be one of the letters " + std::string(letters));
  return letter;
}

/// Which eigenvalues are wanted: all, those from one place to another, or those in an interval.
struct Range {
  void read_limits(Call& c, int64_t n) {
    auto bound = [&] {
      if (c.next_is(Word::Kind::Real)) return c.real();
      const void* number = c.next().as<void*>();
      c.require(number || kind != 'V', "`vl` or `vu` is null");
      return kind == 'V' ? load(number, part_of(c.type())).real() : 0;
    };
    above = bound(), up_to = bound(), first = c.next().as<int64_t>(), last = c.next().as<int64_t>();
    c.require(kind != 'V' || above < up_to, "`vl` must be below `vu`");
    c.require(kind != 'I' || !n || (1 <= first && first <= last && last <= n), "it needs 1 <= il <= iu <= n");
  }

  /// Moves the wanted values and vectors to the front, and counts them.
  int64_t select(Cpu& cpu, const View& values, const View& vectors) const {
    int64_t count = 0;
    for (int64_t i = 0; i < values.rows; ++i) {
      double value = load(values.address(i, 0), values.type).real();
      if (kind == 'V' ? value <= above || value > up_to : kind == 'I' && (i + 1 < first || i + 1 > last)) continue;
      store(value, values.address(count, 0), values.type);
      copy_elements(cpu, vectors.part(vectors.rows, 1, i), vectors.part(vectors.rows, 1, count++));
    }
    return count;
  }

  char kind = 'A';
  double above = 0, up_to = 0;
  int64_t first = 0, last = 0;
};

void lapack_svd(char left, char right, const View& a, const View& s, const View& u, const View& vt, int* info) {
  std::vector<FortranArgument> arguments{left,   right,  a.rows,  a.columns, a.data,   a.pitch,
                                         s.data, u.data, u.pitch, vt.data,   vt.pitch, Workspace{a.type}};
  if (is_complex(a.type)) arguments.emplace_back(Workspace{s.type, 5 * std::min(a.rows, a.columns)});
  arguments.emplace_back(info);
  Fortran(a.type, "gesvd")(arguments);
}

/// The views are A, S, U, V and `info`. Fills the last four as far as they go.
void decompose(Cpu& cpu, const View* views) {
  const View &a = views[0], &s = views[1], &u = views[2], &v = views[3];
  int64_t least = std::min(a.rows, a.columns);
  auto job_for = [&](const View& vectors) { return !vectors.data ? 'N' : vectors.columns > least ? 'A' : 'S'; };
  Temporary copy(a.type, a.rows, a.columns), values(s.type, least, 1);
  Temporary left(a.type, u.rows, std::max(u.columns, least)), right(a.type, std::max(v.columns, least), v.rows);
  copy_elements(cpu, a, copy);
  lapack_svd(job_for(u), job_for(v), copy, values, left, right, views[4].as<int>());
  copy_elements(cpu, values.part(s.rows, 1), s);
  if (u.data) copy_elements(cpu, left.part(u.rows, u.columns), u);
  with_blas_type(a.type, [&]<class T>(T) {
    for (int64_t j = 0; j < v.columns; ++j)
      for (int64_t i = 0; i < v.rows; ++i) v.at<T>(i, j) = conjugate_if(true, right.at<T>(j, i));
  });
}

}  // namespace

/// Symmetric and Hermitian problems, with a second matrix or without, and for a range of values or all.
void syev(Call& c) {
  bool has_b = c.is_named("gv"), has_range = c.is_named("vdx");
  begin(c);
  int64_t problem = has_b ? c.integer("itype", 1, 3) : 0;
  char job = wants_vectors(c);
  Range range{has_range ? c.option("the range", "AIV", CUSOLVER_EIG_RANGE_ALL) : 'A'};
  char part = c.triangle();
  int64_t n = c.size("n");
  Operand a = c.matrix("A", n, n).consecutive(), b = has_b ? c.matrix("B", n, n) : Operand(), found;
  if (has_range) range.read_limits(c, n), found = c.result().as(CUDA_R_64I);
  std::vector<Operand> operands{a, b, c.array("W", n).consecutive().as(part_of(c.type())), info(c), found};
  c.skip(c.is_named("vj"));
  std::string stem = std::string(is_complex(c.type()) ? "he" : "sy") + (has_b ? "gvd" : "evd");
  c.submit(operands, [=, routine = Fortran(c.type(), stem)](Cpu& cpu, const View* v) {
    std::vector<FortranArgument> arguments{job, part, n, v[0].data, v[0].pitch};
    if (has_b) arguments = {problem, job, part, n, v[0].data, v[0].pitch, v[1].data, v[1].pitch};
    arguments.insert(arguments.end(), {v[2].data, Workspace{v->type}});
    if (is_complex(v->type)) arguments.emplace_back(Workspace{v[2].type});
    arguments.insert(arguments.end(), {Workspace{CUDA_R_32I}, v[3].data});
    routine(arguments);
    if (has_range) *v[4].as<int64_t>() = range.select(cpu, v[2], v[0]);
  });
}

void geev(Call& c) {
  if (wants_vectors(begin(c)) == 'V') c.unsupported("it finds no left eigenvectors");
  char job = wants_vectors(c);
  int64_t n = c.size("n");
  Operand a = c.matrix("A", n, n), w = c.array("W", n);
  if (!is_complex(w.type)) w.rows *= 2;  // The real parts, and then the imaginary ones.
  c.skip(3);
  Operand vectors = c.matrix("VR", job == 'V' ? n : 0, n);
  c.require(is_complex(w.type) >= is_complex(a.type) && (job == 'N' || vectors.type == a.type),
            "its types do not go together");
  c.submit({a, w, vectors, info(c)}, [=](Cpu&, const View* v) {
    Fortran routine(v->type, "geev");
    cudaDataType real = part_of(v->type);
    const void* none = nullptr;
    if (is_complex(v->type))
      return routine({'N', job, n, v[0].data, v[0].pitch, v[1].data, none, 1, v[2].data, v[2].pitch, Workspace{v->type},
                      Workspace{real, 2 * n}, v[3].data});
    Temporary parts(real, n, 2);
    routine({'N', job, n, v[0].data, v[0].pitch, parts.data, parts.address(0, 1), none, 1, v[2].data, v[2].pitch,
             Workspace{real}, v[3].data});
    bool interleaves = is_complex(v[1].type);
    for (int part = 0; part < 2; ++part)
      convert({parts.address(0, part), real},
              {v[1].as<char>() + part * (interleaves ? 1 : n) * bytes_of(real), real, interleaves ? 2U : 1U}, n);
  });
}

void gesvd(Call& c) {
  char left = job(begin(c), "ASON"), right = job(c, "ASON");
  int64_t m = c.size("m"), n = c.integer("n", 0, m);
  c.require(left != 'O' || right != 'O', "U and VT cannot both overwrite A");
  auto is_apart = [](char job) { return job == 'A' || job == 'S'; };
  c.submit({c.matrix("A", m, n), c.array("S", n).as(part_of(c.type())),
            c.matrix("U", is_apart(left) * m, left == 'A' ? m : n), c.matrix("VT", is_apart(right) * n, n), info(c)},
           [=](Cpu&, const View* v) { lapack_svd(left, right, v[0], v[1], v[2], v[3], v[4].as<int>()); });
}

/// Also gesvdp.
void gesvdj(Call& c) {
  bool vectors = wants_vectors(begin(c)) == 'V', is_batch = c.is_named("Batched"), is_thin = !is_batch && c.next().bits;
  int64_t largest = is_batch ? 32 : INT32_MAX, m = c.integer("m", 0, largest), n = c.integer("n", 0, largest);
  int64_t least = std::min(m, n);
  std::vector<Operand> operands{c.matrix("A", m, n).consecutive(),
                                c.array("S", least).consecutive().as(part_of(c.type())),
                                c.matrix("U", vectors * m, is_thin ? least : m).consecutive(),
                                c.matrix("V", vectors * n, is_thin ? least : n).consecutive(), info(c)};
  c.is_named("gesvdp") ? c.give(0) : c.skip();
  c.submit(operands, decompose);
}

void gesvda(Call& c) {
  bool vectors = wants_vectors(c) == 'V';
  int64_t rank = c.size("rank", 1), m = c.size("m"), n = c.integer("n", rank, m);
  c.submit({c.matrix("A", m, n), c.array("S", rank), c.matrix("U", vectors * m, rank), c.matrix("V", vectors * n, rank),
            info(c), c.array("h_R_nrmF", 1).consecutive().as_stored().on_host().optional()},
           [](Cpu& cpu, const View* v) {
             decompose(cpu, v);
             if (v[5].data)
               *v[5].as<double>() = 0;  // The residual of the triplets, which a direct method finds exactly.
           });
}

void gesvdr(Call& c) {
  bool left = job(begin(c), "SN") == 'S', right = job(c, "SN") == 'S';
  int64_t m = c.size("m"), n = c.size("n"), rank = c.integer("k", 0, std::min(m, n));
  c.skip(2);
  c.submit({c.matrix("A", m, n), c.array("S", rank).as(part_of(c.type())), c.matrix("U", left * m, rank),
            c.matrix("V", right * n, rank), info(c)},
           decompose);
}

}  // namespace heddle::cusolver
