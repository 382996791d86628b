// The steps are those of backend/cpu/texture.cpp and texel_arithmetic.cpp. A texture's modes are known only at run
// time, but are nearly always the same for a warp, so the costly ones hide behind branches. The texels to blend are a
// loop, which point filtering runs once: a kernel may have hundreds of fetches, and each gather is long. LLVM removes
// the channels that go unused.
#include "compiler/lower/direct_fetch.h"

#include <llvm/ADT/STLExtras.h>

#include <cfloat>
#include <climits>
#include <cstddef>

#include "abi/texture_descriptor.h"

namespace heddle::compiler::lower {
namespace {

using abi::TextureAxis;
using abi::TextureDescriptor;

constexpr int kWeightBits = 8, kWeightSteps = 1 << kWeightBits;
constexpr double kFarOutside = 1 << 30;

/// A value that branches and loops assign.
class Variable {
 public:
  Variable(Emitter& emitter, Val initial) : emitter_(emitter), bits_(initial.bits()), is_float_(initial.is_float()) {
    place_ = {.address = emitter.integer(64, 0), .slot = emitter.slot(bits_ / 8)};
    set(initial);
  }
  Val get() const { return emitter_.load(place_, bits_, is_float_); }
  void set(Val value) const { emitter_.store(place_, value); }

 private:
  Emitter& emitter_;
  MemoryRef place_;
  unsigned bits_;
  bool is_float_;
};

std::array<Variable, 4> one_for_each_channel(Emitter& emitter, Val initial) {
  return {{{emitter, initial}, {emitter, initial}, {emitter, initial}, {emitter, initial}}};
}

Val share(Val weight, Val fraction) { return (weight * fraction + kWeightSteps / 2) >> kWeightBits; }

/// `corner_weights` of backend/cpu/texel_arithmetic.cpp, for one corner.
Val corner_weight(Val corner, const std::vector<Val>& positions) {
  auto fraction = [&](size_t axis) { return positions[axis] & (kWeightSteps - 1); };
  auto is_far = [&](size_t axis) { return unequal(corner >> axis & 1, 0); };
  Val whole = corner.constant(kWeightSteps);
  if (positions.size() == 3) whole = select(is_far(2), fraction(2), kWeightSteps - fraction(2));
  Val right = share(whole, fraction(0)), column = select(is_far(0), right, whole - right);
  if (positions.size() == 1) return column;
  Val diagonal = share(column, select(is_far(0), fraction(1), kWeightSteps - fraction(1)));
  return select(is_far(0) ^ is_far(1), column - diagonal, diagonal);
}

/// Of a float's bits: a subnormal becomes a zero of its sign.
Val flushed(Val bits) { return select(equal(bits & 0x7f800000, 0), bits & INT32_MIN, bits); }

/// What no kernel writes. It asks for no alignment, since a test for that would keep its loads inside a loop.
MemoryRef fixed(Val address) {
  return {.space = Space::Constant, .address = address, .is_invariant = true, .alignment = 1};
}

class DirectFetch {
 public:
  DirectFetch(LoweringSite& site, const PlainFetch& fetch) : emitter_(site.emitter), fetch_(fetch) {
    Val table =
        emitter_.primitive(Primitive::VariableAddress, {emitter_.word(site.frame.program.module.variables.size())});
    // A CUDA 11 reference is the address of a variable that holds a handle.
    Val is_reference = unequal(fetch.handle >> 32, 0);
    Val held = emitter_.load(fixed(select(is_reference, fetch.handle, table)), 64);
    Val handle = select(is_reference, held, fetch.handle);
    descriptor_ = fixed(table + select(handle < abi::kTextureDescriptors, handle, 0) * sizeof(TextureDescriptor));
    texels_ = emitter_.load(descriptor_, 64);
  }

  Val has_descriptor() const { return unequal(texels_, 0); }

  bool is_by_index() const {
    return fetch_.coordinates.size() == 1 && !fetch_.coordinates[0].is_float() && !fetch_.layer;
  }

  /// Whether the texture is a plain array of just the words that the kernel reads, and the index lies within it.
  Val is_in_array() {
    Val is_array = equal(field(offsetof(TextureDescriptor, channel_bytes)), 4) &
                   equal(field(offsetof(TextureDescriptor, channels)), fetch_.channels);
    return fetch_.coordinates[0] < select(is_array, of_axis(0, offsetof(TextureAxis, size)), 0);
  }

  Texel load_from_array() {
    Val start = texels_ + fetch_.coordinates[0].resize(64) * (4 * fetch_.channels);
    Texel words;
    for (unsigned c = 0; c < 4; ++c)
      words[c] = c < fetch_.channels
                     ? emitter_.load({.space = Space::Global, .address = start + 4 * c, .alignment = 1}, 32)
                     : emitter_.word(0);
    return words;
  }

  Texel run() {
    if (!fetch_.coordinates[0].is_float()) return texel(fetch_.coordinates);
    Val blends = unequal(field(offsetof(TextureDescriptor, blends)), 0), zero = emitter_.word(0);
    std::vector<Val> positions = find_positions(blends);
    Variable next(emitter_, zero);
    std::array<Variable, 4> sums =
        one_for_each_channel(emitter_, emitter_.integer(64, 0).as_float().real_constant(-0.0));
    Val unit = field(offsetof(TextureDescriptor, unit)), holds_floats = equal(unit, 0);

    Block loop = emitter_.new_block(), summing = emitter_.new_block(), summed = emitter_.new_block(),
          done = emitter_.new_block();
    emitter_.continue_in(loop);
    Val corner = next.get();
    std::vector<Val> index(positions.size());
    for (size_t axis = 0; axis < positions.size(); ++axis)
      index[axis] = shift_right(positions[axis], kWeightBits, true) + (corner >> axis & 1);
    Texel last = texel(index);
    std::array<Variable, 4> result = {
        {{emitter_, last[0]}, {emitter_, last[1]}, {emitter_, last[2]}, {emitter_, last[3]}}};
    emitter_.branch(blends, summing, done);

    emitter_.continue_in(summing);
    Val weight = corner_weight(corner, positions);
    for (int channel = 0; channel < 4; ++channel) {
      Val term = select(holds_floats, flushed(last[channel]).as_float(),
                        round_to_even(last[channel].as_float() * unit.as_float()));
      Val sum = sums[channel].get();
      sums[channel].set(select(equal(weight, 0), sum, weight.to_float(64, true) * term.resize_float(64) + sum));
    }
    next.set(corner + 1);
    emitter_.branch(corner + 1 < (1 << positions.size()), loop, summed);

    emitter_.continue_in(summed);
    for (int channel = 0; channel < 4; ++channel)
      result[channel].set(blended(sums[channel].get() * (1.0 / kWeightSteps), unit));
    emitter_.continue_in(done);
    return {result[0].get(), result[1].get(), result[2].get(), result[3].get()};
  }

 private:
  Val field(size_t offset) { return emitter_.load(descriptor_.plus(offset), 32); }
  Val of_axis(size_t axis, size_t offset) {
    return field(offsetof(TextureDescriptor, axes) + axis * sizeof(TextureAxis) + offset);
  }

  /// The bits of the result, from a sum of floats, or of integers that are normalised with 16 bits.
  Val blended(Val sum, Val unit) {
    Val narrow = sum.resize_float(32);
    Variable result(emitter_, select(is_nan(narrow), INT32_MAX, flushed(narrow.as_integer())));
    Block integers = emitter_.new_block(), after = emitter_.new_block();
    emitter_.branch(unequal(unit, 0), integers, after);
    emitter_.continue_in(integers);
    Val is_signed = unequal(field(offsetof(TextureDescriptor, channel_mask)) >> 31, 0);
    Val full = select(is_signed, narrow.real_constant(INT16_MAX), double(UINT16_MAX));
    Val steps = floor(sum * full.resize_float(64) / unit.as_float().resize_float(64) + 0.5);
    result.set((steps.resize_float(32) / full).as_integer());
    emitter_.continue_in(after);
    return result.get();
  }

  /// Each coordinate as texels in fixed point. On a repeating axis it lies within the first period.
  std::vector<Val> find_positions(Val blends) {
    Val is_nearest = ~blends & equal(field(offsetof(TextureDescriptor, repeats)), 0);
    std::vector<Variable> found;
    for (size_t axis = 0; axis < fetch_.coordinates.size(); ++axis) {
      is_nearest = is_nearest & equal(of_axis(axis, offsetof(TextureAxis, scale)).as_float(), 1.0);
      found.emplace_back(emitter_, emitter_.word(0));
    }
    Block nearest = emitter_.new_block(), general = emitter_.new_block(), after = emitter_.new_block();
    emitter_.branch(is_nearest, nearest, general);
    emitter_.continue_in(nearest);
    for (auto [x, position] : llvm::zip_equal(fetch_.coordinates, found)) {
      // The commonest mode needs no doubles, and no fraction.
      constexpr double kFar = kFarOutside / kWeightSteps;
      Val near = select(abs(x) >= double(FLT_MIN), select(x < kFar, select(x > -kFar, x, -kFar), kFar), 0.0);
      position.set(floor(near).to_integer(32, true) << kWeightBits);
    }
    emitter_.jump(after);
    emitter_.continue_in(general);
    for (auto [exact, position] : llvm::zip_equal(scaled_positions(blends), found)) position.set(exact);
    emitter_.continue_in(after);
    std::vector<Val> positions;
    positions.reserve(found.size());
    for (const Variable& position : found) positions.push_back(position.get());
    return positions;
  }

  std::vector<Val> scaled_positions(Val blends) {
    Val shift = select(blends, texels_.as_float().real_constant(0.5 - kWeightSteps / 2.0), 0.0);
    std::vector<Variable> exact;
    for (size_t axis = 0; axis < fetch_.coordinates.size(); ++axis) {
      Val scale = of_axis(axis, offsetof(TextureAxis, scale)).as_float().resize_float(64) * double(kWeightSteps);
      Val x = fetch_.coordinates[axis], size = (x.as_integer() & INT32_MAX).as_float();
      Val never_repeats = equal(of_axis(axis, offsetof(TextureAxis, period)), 0);
      x = select((size >= double(FLT_MIN)) & (never_repeats | (size < 0x1p24)), x, 0.0);
      exact.emplace_back(emitter_, floor(x.resize_float(64) * scale + shift));
    }

    Block repeating = emitter_.new_block(), after = emitter_.new_block();
    emitter_.branch(unequal(field(offsetof(TextureDescriptor, repeats)), 0), repeating, after);
    emitter_.continue_in(repeating);
    for (size_t axis = 0; axis < exact.size(); ++axis) {
      Val x = exact[axis].get(), texels = of_axis(axis, offsetof(TextureAxis, period));
      Val period = (texels * kWeightSteps).to_float(64, true);
      exact[axis].set(select(equal(texels, 0), x, x - floor(x / period) * period));
    }
    emitter_.continue_in(after);

    std::vector<Val> positions;
    for (const Variable& each : exact) {
      Val x = each.get(), near = select(x < kFarOutside, select(x > -kFarOutside, x, -kFarOutside), kFarOutside);
      positions.push_back(near.to_integer(32, true));
    }
    return positions;
  }

  Texel texel(const std::vector<Val>& index) {
    Val offset = emitter_.word(0), is_border = emitter_.integer(1, 0);
    auto clamped = [&](size_t axis, Val i) {
      return min(max(i, 0, true), of_axis(axis, offsetof(TextureAxis, size)) - 1, true);
    };
    for (size_t axis = 0; axis < index.size(); ++axis) {
      Val i = index[axis];
      if (fetch_.coordinates[0].is_float()) {
        Val period = of_axis(axis, offsetof(TextureAxis, period));
        Val is_past = unequal(period, 0) & (i >= of_axis(axis, offsetof(TextureAxis, size)));
        i = select(is_past, period - 1 - i, i);  // Mirrors, and the clamp takes the next period's first texel to 0.
      }
      Val inside = clamped(axis, i);
      is_border = is_border | (unequal(of_axis(axis, offsetof(TextureAxis, has_border)), 0) & unequal(inside, i));
      offset = inside * of_axis(axis, offsetof(TextureAxis, stride)) + offset;
    }
    if (fetch_.layer) {
      Val layer = min(*fetch_.layer, of_axis(2, offsetof(TextureAxis, size)) - 1);  // A negative one is large.
      offset = layer * of_axis(2, offsetof(TextureAxis, stride)) + offset;
    }

    Texel result = channels(offset);
    for (unsigned c = 0; c < 4; ++c)
      result[c] = select(is_border, field(offsetof(TextureDescriptor, border) + 4 * c), result[c]);
    return result;
  }

  /// Channels of 32 bits are never normalised, and so are loaded and no more.
  Texel channels(Val offset) {
    std::array<Variable, 4> found = one_for_each_channel(emitter_, emitter_.word(0));
    Block words = emitter_.new_block(), narrow = emitter_.new_block(), done = emitter_.new_block();
    emitter_.branch(equal(field(offsetof(TextureDescriptor, channel_bytes)), 4), words, narrow);
    emitter_.continue_in(words);
    for (unsigned c = 0; c < 4; ++c) {
      Val exists = field(offsetof(TextureDescriptor, channels)) > c;
      Val start = texels_ + select(exists, emitter_.integer(64, 4 * c), 0);
      found[c].set(
          select(exists, emitter_.load({.space = Space::Global, .address = start + offset.resize(64, true)}, 32), 0));
    }
    emitter_.jump(done);
    emitter_.continue_in(narrow);
    for (unsigned c = 0; c < 4; ++c) found[c].set(narrow_channel(offset, c));
    emitter_.continue_in(done);
    return {found[0].get(), found[1].get(), found[2].get(), found[3].get()};
  }

  /// Reads the aligned word around the channel, so that one load serves every width.
  Val narrow_channel(Val texel_offset, unsigned number) {
    Val exists = field(offsetof(TextureDescriptor, channels)) > number;
    Val bytes = field(offsetof(TextureDescriptor, channel_bytes)), spare_bits = (32 - 8 * bytes) & 31;
    Val offset = texel_offset + select(exists, bytes * number, 0);
    Val word = emitter_.load({.space = Space::Global, .address = texels_ + (offset & 0x7ffffffc).resize(64)}, 32);
    Val value = shift_right(word << ((spare_bits - 8 * (offset & 3)) & 31), spare_bits, true) &
                select(exists, field(offsetof(TextureDescriptor, channel_mask)), 0);
    Val unit = field(offsetof(TextureDescriptor, unit)), fraction = value.to_float(32, true) / unit.as_float();
    return select(equal(unit, 0), value, select(fraction > -1.0, fraction, -1.0).as_integer());
  }

  Emitter& emitter_;
  const PlainFetch& fetch_;
  MemoryRef descriptor_;
  Val texels_;
};

}  // namespace

Texel fetch_directly(LoweringSite& site, const PlainFetch& fetch, const std::function<Texel()>& by_service) {
  Emitter& emitter = site.emitter;
  std::array<Variable, 4> channels = one_for_each_channel(emitter, emitter.word(0));
  Block direct = emitter.new_block(), served = emitter.new_block(), done = emitter.new_block();
  auto finish_with = [&](const Texel& texel) {
    for (int i = 0; i < 4; ++i) channels[i].set(texel[i]);
    emitter.jump(done);
  };
  DirectFetch own(site, fetch);
  if (own.is_by_index()) {
    Block in_array = emitter.new_block(), otherwise = emitter.new_block();
    emitter.branch(own.is_in_array(), in_array, otherwise);
    emitter.continue_in(in_array);
    finish_with(own.load_from_array());
    emitter.continue_in(otherwise);
  }
  emitter.branch(own.has_descriptor(), direct, served);
  emitter.continue_in(direct);
  finish_with(own.run());
  emitter.continue_in(served);
  finish_with(by_service());
  emitter.continue_in(done);
  return {channels[0].get(), channels[1].get(), channels[2].get(), channels[3].get()};
}

}  // namespace heddle::compiler::lower
