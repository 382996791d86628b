// The sums stay as the warp's registers hold them: lane `4 * g + q` has columns `2 * q` and `2 * q + 1` of rows `g` and
// `g + 8`, for each tile of eight columns. So each step of k multiplies two vectors that need no shuffle:
//
//   from A    r0 r0 r0 r0  r1 r1 r1 r1 ..      laid out once for all tiles
//   from B    c0 c2 c4 c6  c0 c2 c4 c6 ..      a broadcast of 16 bytes
//
// This file is built once for each instruction set, with `HEDDLE_LANES` floats to a register.
#include "backend/cpu/engine/product/cores.h"
#include "backend/cpu/engine/product/warpgroup_product.h"

namespace heddle::cpu {
namespace {

using enum MatrixElement;
using abi::Product;

constexpr int kLanes = HEDDLE_LANES, kWarp = 32, kDeepest = 64;
using Floats = Vector<float, kLanes>;
using Words = Vector<uint32_t, kLanes>;
using Integers = Vector<int32_t, kLanes>;
using Halves = Vector<uint16_t, kLanes>;

/// A NaN that no element decodes to. It stands where a sparse A has nothing, which unlike a zero ignores an infinity.
constexpr uint32_t kAbsent = ~0U;

Words bits_of(Floats numbers) { return __builtin_bit_cast(Words, numbers); }
Floats with_bits(Words bits) { return __builtin_bit_cast(Floats, bits); }

/// Two registers' worth of lanes, of the two rows and two columns that each has in a tile: enough to hide the latency.
struct Sums {
  Floats at[2][2][2];

  template <class Visitor>
  [[gnu::always_inline]] void each(Visitor visit) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) visit(at[i / 4][i / 2 % 2][i % 2], i / 4, i / 2 % 2, i % 2);
  }
};

template <int kMember>
struct FromMember {
  constexpr int operator()(int lane) const { return lane / 4 * 4 + kMember; }
};

class Multiplier {
 public:
  Multiplier(Product& product, const std::byte* shared, unsigned bit)
      : product_(product), form_(product.form), shared_(shared), bit_(bit), accumulates_(product.accumulates || bit) {}

  template <MatrixElement kType>
  void run_wgmma(unsigned part) {
    with_input_type(form_.a, [&]<MatrixElement kTypeOfA>() { lay_out_a<kTypeOfA>(part); });
    TileLines lines(shared_, product_.b_descriptor, form_.b_transposed, form_.is_sparse ? 4 : 2);
    alignas(64) Tile b[2];
    // A tile is decoded one turn ahead, so that its stores have landed when its numbers are broadcast.
    for (uint32_t next = 0; next <= form_.tiles; ++next) {
      if (next < form_.tiles) decode_tile<kType, true>(lines, next, bit_, b[next % 2][0]);
      uint32_t tile = next - 1;
      for (int lane = 0; next > 0 && lane < kWarp; lane += 2 * kLanes) {
        if (form_.is_sparse)
          multiply_tile<kType, true>(b[tile % 2], tile, lane);
        else
          multiply_tile<kType, false>(b[tile % 2], tile, lane);
      }
    }
  }

  template <MatrixElement kType>
  void run_mma() {
    alignas(64) Step b[(Product::kRegisters - Product::kB) / 2][2 * Core<kType>::kDepth];
    for (uint32_t tile = 0; tile < form_.tiles; ++tile)
      decode_registers<kType, true>(product_.registers[Product::kB + 2 * tile],
                                    product_.registers[Product::kB + 2 * tile + 1], bit_, b[tile][0]);
    for (uint32_t band = 0; band <= form_.more_bands; ++band) {
      with_input_type(form_.a, [&]<MatrixElement kTypeOfA>() { lay_out_registers<kTypeOfA>(band); });
      for (uint32_t tile = 0; tile < form_.tiles; ++tile)
        for (int lane = 0; lane < kWarp; lane += 2 * kLanes)
          multiply_tile<kType, false>(b[tile], band * form_.tiles + tile, lane);
    }
  }

 private:
  using Step = float[8];
  using Tile = Step[kDeepest];

  /// The four lanes of a row hold its elements, so each of them only needs those of the other three.
  template <MatrixElement kType>
  [[gnu::flatten]] void lay_out_registers(uint32_t band) {
    using C = Core<kType>;
    constexpr int kRun = C::kDepth / 4;
    for (int index = 0; index < 4; ++index) {
      for (int lane = 0; lane < kWarp; lane += kLanes) {
        auto words = load<Words>(&product_.registers[Product::kA + 4 * band + index][lane]);
#pragma GCC unroll 4
        for (int element = 0; element < kRun; ++element) {
          auto bits = __builtin_convertvector(words >> 8 * C::kBytes * element, Vector<typename C::Bits, kLanes>);
          Floats own = C::template to_floats<kLanes>(bits, bit_);
          [&]<int... kMember>(std::integer_sequence<int, kMember...>) {
            (store(&a_[index / 2 * C::kDepth + kMember * kRun + element][index % 2][lane],
                   shuffle<kLanes>(own, own, FromMember<kMember>())),
             ...);
          }(std::make_integer_sequence<int, 4>());
        }
      }
    }
  }

  template <MatrixElement kType>
  void lay_out_a(unsigned part) {
    using C = Core<kType>;
    if (form_.a_in_registers && !form_.is_sparse && !form_.negates) return lay_out_registers<kType>(0);
    TileLines lines(shared_, product_.a_descriptor, form_.a_transposed, form_.a_in_registers ? 0 : 2);
    for (int half = 0; half < 2; ++half) {
      alignas(64) Tile rows;
      if (form_.a_in_registers)
        decode_registers<kType, false>(product_.registers[Product::kA + half],
                                       product_.registers[Product::kA + 2 + half], bit_, rows[0]);
      else
        decode_tile<kType, false>(lines, 2 * part + half, bit_, rows[0]);
      if (form_.is_sparse) spread<C::kBytes>(rows, half);
      for (int k = 0; k < (form_.is_sparse ? 4 : 2) * C::kDepth; ++k) {
        auto step = load<Vector<float, 8>>(rows[k]);
        if (form_.negates) step = __builtin_bit_cast(Vector<uint32_t, 8>, step) == kAbsent ? step : -step;
        store(a_[k][half], shuffle<kWarp>(step, step, [](int lane) { return lane / 4; }));
      }
    }
  }

  /// A sparse row keeps two of every four units, of one or two bytes, and has two bits of metadata for each.
  template <int kBytes>
  void spread(Tile& rows, int half) const {
    constexpr int kKept = 2 * MatrixDescriptor::kPieceBytes / kBytes, kUnits = kBytes == 4 ? 2 : 1;
    float kept[kKept][8];
    __builtin_memcpy(kept, rows, sizeof kept);
    __builtin_memset(rows, 0xFF, sizeof rows);
    for (int row = 0; row < 8; ++row) {
      const uint32_t* metadata = &product_.registers[Product::kMetadata][4 * row];
      for (int unit = 0; unit < kKept * kUnits; unit += kUnits) {
        uint32_t places = kBytes == 1 ? metadata[unit / 16 * 2 + half] >> unit % 16 * 2
                                      : metadata[form_.selector % 2 * 2 + unit / 8] >> (16 * half + unit % 8 * 2);
        rows[(unit / 2 * 4 + places % 4) / kUnits][row] = kept[unit / kUnits][row];
      }
    }
  }

  /// Calls `visit(sum, a, b)` for each term, in the order of k. It gives the new sum.
  template <int kDepth, bool kIsSparse, class Visitor>
  void each_term(Sums& sums, const Step* b, int lane, Visitor visit) const {
#pragma GCC unroll 4
    for (int k = 0; k < kDepth; ++k)
      sums.each([&](Floats& sum, int half, int column, int part) {
        auto a = load<Floats>(&a_[k][half][lane + part * kLanes]);
        auto four = load<Vector<float, 4>>(&b[k][4 * column]);
        Floats next = visit(sum, a, shuffle<kLanes>(four, four, [](int i) { return i % 4; }), half, column, part);
        sum = kIsSparse ? (bits_of(a) == kAbsent ? sum : next) : next;
      });
  }

  template <MatrixElement kType, bool kIsSparse>
  [[gnu::flatten]] void multiply_tile(const Step* b, uint32_t tile, int lane) {
    constexpr int kDepth = (kIsSparse ? 4 : 2) * Core<kType>::kDepth;
    uint32_t* first = &product_.registers[(form_.sum == F16 ? 2 : 4) * tile][lane];
    Sums sums = read(first);
    if constexpr (kType == E4M3 || kType == E5M2) {
      add_in_fixed_point<kDepth, kIsSparse>(sums, b, lane);
    } else {
      // Only a product of `bf16` or `tf32` can overflow or underflow, so only there does fusing change the bits.
      each_term<kDepth, kIsSparse>(sums, b, lane, [](Floats sum, Floats x, Floats y, auto...) {
        bool fuses = kLanes > 4 || kType == BF16 || kType == TF32;
        return fuses ? __builtin_elementwise_fma(x, y, sum) : x * y + sum;
      });
    }
    write(sums, first);
  }

  /// The power of two that stands for a number's exponent field, or 0 for a zero.
  static Floats power_of(Floats numbers, float least) {
    Floats power = with_bits(bits_of(numbers) & 0x7F800000);
    return numbers == 0 ? Floats{} : power < least ? Floats{} + least : power;
  }

  /// An H100 cuts each term 13 bits below the largest exponent among them, adds them exactly, and cuts the sum too.
  template <int kDepth, bool kIsSparse>
  void add_in_fixed_point(Sums& sums, const Step* b, int lane) const {
    auto least_of = [](MatrixElement type) { return type == E4M3 ? 0x1p-6F : type == F32 ? 0x1p-113F : 0x1p-14F; };
    float least_a = least_of(form_.a), least_b = least_of(form_.b);
    Sums scales = sums;
    scales.each([&](Floats& largest, auto...) { largest = power_of(largest, least_of(form_.sum)); });
    each_term<kDepth, kIsSparse>(scales, b, lane, [&](Floats largest, Floats x, Floats y, auto...) {
      Floats power = power_of(x, least_a) * power_of(y, least_b);
      return power > largest ? power : largest;
    });
    scales.each(
        [](Floats& scale, auto...) { scale = 0x1p13F / (scale > 0 && scale <= 0x1p127F ? scale : Floats{} + 1); });
    sums.each([&](Floats& sum, int half, int column, int part) {
      sum = __builtin_elementwise_trunc(sum * scales.at[half][column][part]);
    });
    each_term<kDepth, kIsSparse>(sums, b, lane, [&](Floats sum, Floats x, Floats y, int half, int column, int part) {
      return sum + __builtin_elementwise_trunc(x * y * scales.at[half][column][part]);
    });
    sums.each([&](Floats& sum, int half, int column, int part) {
      sum = (sum + 0) / scales.at[half][column][part];
      if (form_.sum == F32) sum = with_bits(bits_of(sum) & ~0x3FFU);
    });
  }

  /// `first` is that of row 0, column 0 and part 0. Two halves share a register.
  template <bool kIsHalf>
  static uint32_t* place_of(uint32_t* first, int half, int column, int part) {
    return first + (kIsHalf ? half : 2 * half + column) * kWarp + part * kLanes;
  }

  Sums read(uint32_t* first) const {
    Sums sums{};
    if (accumulates_ && form_.sum == F32)
      sums.each([&](Floats& sum, auto... at) { sum = load<Floats>(place_of<false>(first, at...)); });
    if (accumulates_ && form_.sum == F16)
      sums.each([&](Floats& sum, int half, int column, int part) {
        auto words = load<Words>(place_of<true>(first, half, column, part));
        sum = from_halves<kLanes>(__builtin_convertvector(words >> 16 * column, Halves));
      });
    return sums;
  }

  void write(Sums& sums, uint32_t* first) const {
    if (form_.sum == F32) return sums.each([&](Floats sum, auto... at) { store(place_of<false>(first, at...), sum); });
    if (form_.sum == F16)
      return sums.each([&](Floats sum, int half, int column, int part) {
        uint32_t* place = place_of<true>(first, half, column, part);
        auto bits = __builtin_bit_cast(Halves, __builtin_convertvector(sum, Vector<_Float16, kLanes>));
        Words wide = __builtin_convertvector(bits, Words);
        store(place, column ? load<Words>(place) | wide << 16 : wide);
      });
    // The terms of integers add up to less than 2^24, so their sum in floats is exact.
    sums.each([&](Floats sum, auto... at) {
      uint32_t* place = place_of<false>(first, at...);
      Integers terms = __builtin_convertvector(sum, Integers),
               before = accumulates_ ? load<Integers>(place) : Integers{};
      store(place,
            form_.saturates ? Words(__builtin_elementwise_add_sat(before, terms)) : Words(before) + Words(terms));
    });
  }

  Product& product_;
  const abi::ProductForm form_;
  const std::byte* shared_;
  const unsigned bit_;
  const bool accumulates_;
  alignas(64) float a_[kDeepest][2][kWarp];  ///< By k, by the upper and lower eight rows, and by lane.
};

}  // namespace

template <int kWidth>
void multiply_rows_by(Product& product, unsigned part, const std::byte* shared) {
  for (unsigned bit = 0; bit < (product.form.a == B1 ? 8 : 1); ++bit) {
    Multiplier multiplier(product, shared, bit);
    with_input_type(product.form.b, [&]<MatrixElement kType>() {
      product.form.b_in_registers ? multiplier.run_mma<kType>() : multiplier.run_wgmma<kType>(part);
    });
  }
}

template void multiply_rows_by<kLanes>(Product&, unsigned, const std::byte*);

}  // namespace heddle::cpu
