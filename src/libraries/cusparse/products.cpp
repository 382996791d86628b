// Operations whose result is dense, or has a pattern that is already known.
#include <algorithm>

#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {
namespace {

/// Calls `body(element of x, element of y, the two scalars)` for each entry of x. `writes` says which vectors change.
/// First a scalar that is a result is cleared, and y is multiplied by the second if `scales_y`.
template <class Body>
void for_each_pair(Call& c, const Descriptor& x, const Descriptor& y, std::array<bool, 2> writes,
                   std::array<Operand, 2> scalars, Body body, bool scales_y = false) {
  c.require(x[kRows] == y[kRows], "the vectors' sizes differ");
  if (x[kMinor] % 16) c.unsupported("a sparse vector's indices must be aligned to 16 bytes");
  if (x.type() != y.type()) c.unsupported("the vectors must be of one type");
  if (c.type() == kUntyped) c.compute_in(x.type() == CUDA_R_32I ? CUDA_R_64F : widened(x.type()));
  std::vector<Operand> operands{scalars[0], scalars[1], dense(y, "Y", writes[1])};
  add_sparse(operands, x, writes[0]);
  submit_in_one_type(c, operands, [=](Cpu&, const View* v) {
    with_blas_type(v[2].type, [&]<class T>(T zero) {
      T *dense = v[2].as<T>(), *first = v[0].as<T>(), *second = v[1].as<T>();
      if (scalars[0].is_written) *first = zero;
      for (int64_t i = 0; scales_y && i < y[kRows]; ++i) dense[i] = *second == zero ? zero : *second * dense[i];
      Indices indices(v[4], x[kBase], y[kRows]);
      for (int64_t i = 0; i < x[kCount]; ++i) body(v[5].as<T>()[i], dense[indices[i]], first, second);
    });
  });
}

/// For a function that has no compute type, but ends in a descriptor.
cudaDataType scalar_type(Call& c) {
  Call later(c.library(), c.name(), c.words().last(1));
  return widened(descriptor(later).type());
}

int64_t batch_of(Call& c, const Descriptor& result, const Descriptor& a, const Descriptor& b) {
  for (int64_t count : {a[kBatch], b[kBatch]})
    c.require(count == 1 || count == result[kBatch], "the batches' counts differ");
  return result[kBatch];
}

}  // namespace

void axpby(Call& c) {
  Operand alpha = c.scalar(scalar_type(c));
  const Descriptor& x = descriptor(c);
  Operand beta = c.scalar(alpha.type);
  for_each_pair(
      c, x, descriptor(c), {false, true}, {alpha, beta}, [](auto& x, auto& y, auto* alpha, auto*) { y += *alpha * x; },
      true);
}

void gather(Call& c) {
  const Descriptor &y = descriptor(c), &x = descriptor(c);
  for_each_pair(c, x, y, {true, false}, {}, [](auto& x, auto& y, auto*, auto*) { x = y; });
}

void scatter(Call& c) {
  const Descriptor &x = descriptor(c), &y = descriptor(c);
  for_each_pair(c, x, y, {false, true}, {}, [](auto& x, auto& y, auto*, auto*) { y = x; });
}

void rotate(Call& c) {
  Operand cosine = c.scalar(scalar_type(c)), sine = c.scalar(cosine.type);
  const Descriptor &x = descriptor(c), &y = descriptor(c);
  for_each_pair(c, x, y, {true, true}, {cosine, sine},
                [](auto& x, auto& y, auto* c, auto* s) { x = *c * x + *s * std::exchange(y, *c * y - *s * x); });
}

void dot(Call& c) {
  bool conjugates = c.operation() == 'C';
  const Descriptor &x = descriptor(c), &y = descriptor(c);
  for_each_pair(c, x, y, {false, false}, {c.result(compute_type(c))},
                [=](auto& x, auto& y, auto* sum, auto*) { *sum += conjugate_if(conjugates, x) * y; });
}

/// SpMV and SpMM.
void multiply(Call& c) {
  char op_a = c.operation(), op_b = c.is_named("SpMM") ? c.operation() : 'N';
  std::vector<Operand> operands{c.scalar(compute_type(c))};
  const Descriptor &a = descriptor(c), &b = descriptor(c);
  operands.push_back(c.scalar(compute_type(c)));
  submit_product(c, operands, op_a, a, op_b, b, descriptor(c));
}

void submit_product(Call& c, std::vector<Operand> operands, char op_a, const Descriptor& a, char op_b,
                    const Descriptor& b, const Descriptor& out) {
  Dense right(b, op_b), result(out, 'N');
  c.require(result.rows == (op_a == 'N' ? a.rows() : a.columns()) &&
                right.rows == (op_a == 'N' ? a.columns() : a.rows()) && result.columns == right.columns,
            "the shapes of its operands do not agree");
  operands.insert(operands.end(), {dense(b, "the dense factor"), dense(out, "the result", true)});
  add_sparse(operands, a);
  c.set_batch(batch_of(c, out, a, b));
  submit_in_one_type(c, operands, [=](Cpu& cpu, const View* v) {
    Rows rows(a, v + 4, op_a != 'N');
    double work_per_row = double(v[6].rows + result.rows) / double(result.rows) * double(result.columns);
    with_blas_type(v->type, [&]<class T>(T zero) {
      const T alpha = *v[0].as<T>(), beta = *v[1].as<T>(), *values = v[6].as<T>();
      cpu.parallel_for(result.rows, grain_for(work_per_row), [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i)
          for (int64_t j = 0; j < result.columns; ++j) {
            T sum = zero, &element = result.at<T>(v[3], i, j);
            rows.for_each(i, [&](int64_t k, int64_t place) {
              sum += conjugate_if(op_a == 'C', values[place]) * right.get<T>(v[2], k, j);
            });
            element = beta == zero ? alpha * sum : alpha * sum + beta * element;
          }
      });
    });
  });
}

/// SDDMM: a dense product, only where C has entries.
void sampled_product(Call& c) {
  char op_a = c.operation(), op_b = c.operation();
  std::vector<Operand> operands{c.scalar(compute_type(c))};
  const Descriptor &a = descriptor(c), &b = descriptor(c);
  operands.insert(operands.end(), {c.scalar(compute_type(c)), dense(a, "A"), dense(b, "B")});
  const Descriptor& out = descriptor(c);
  Dense left(a, op_a), right(b, op_b);
  c.require(left.rows == out.rows() && right.columns == out.columns() && left.columns == right.rows,
            "the shapes of its operands do not agree");
  add_sparse(operands, out, true);
  c.set_batch(batch_of(c, out, a, b));
  submit_in_one_type(c, operands, [=](Cpu& cpu, const View* v) {
    Rows rows(out, v + 4, false);
    with_blas_type(v->type, [&]<class T>(T zero) {
      const T alpha = *v[0].as<T>(), beta = *v[1].as<T>();
      cpu.parallel_for(left.rows, grain_for(double(v[6].rows) / double(left.rows) * double(left.columns)),
                       [&](int64_t begin, int64_t end) {
                         for (int64_t i = begin; i < end; ++i)
                           rows.for_each(i, [&](int64_t j, int64_t place) {
                             T sum = zero, &element = v[6].as<T>()[place];
                             for (int64_t k = 0; k < left.columns; ++k)
                               sum += left.get<T>(v[2], i, k) * right.get<T>(v[3], k, j);
                             element = beta == zero ? alpha * sum : alpha * sum + beta * element;
                           });
                       });
    });
  });
}

}  // namespace heddle::cusparse
