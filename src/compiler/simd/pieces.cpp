// A step of a butterfly, with `low = 2 * t - (t & 1)`, in a gang of 8 with registers of 8 words:
//
//   word          0 1 2 3 4 5 6 7 | 8 9 . . . . . 15          two pieces, at `low` of lane 0 and 8 words on
//   s[low]        0 1 . . 2 3 . . | 4 5 . . 6 7 . .           the lane that takes each word
//   s[low + 2]    . . 0 1 . . 2 3 | . . 4 5 . . 6 7
//
// So the two loads are two vector loads and two shuffles, and the two stores are the reverse, with no mask. In the same
// way `ldmatrix` reads eight pieces of four words, and a tile that `threadIdx.x / 16` indexes reads two words.
#include "compiler/simd/pieces.h"

#include <llvm/ADT/SmallSet.h>

#include "compiler/simd/lane_memory.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// The share of the instructions that single lanes would take, under which pieces are taken to win. Not tuned.
constexpr double kClearGain = 0.75;
constexpr int64_t kShortestPieceBytes = 8;
/// Of a piece, on average. With fewer, the upper steps of `tree_scan` took longer than by lanes.
constexpr size_t kFewestTakers = 4;

/// An element that one lane takes in one field.
struct Need {
  unsigned leader;
  int64_t distance;
  unsigned taker;
  auto operator<=>(const Need&) const = default;
};

/// A register costs a shuffle for each other register that it draws on, past the first.
size_t count_shuffles(ArrayRef<int> places, unsigned register_lanes, unsigned made_together, bool is_store) {
  SmallSet<std::pair<unsigned, unsigned>, 32> links;
  SmallSet<unsigned, 16> made;
  for (auto [taker, place] : enumerate(places)) {
    unsigned from = is_store ? taker : place, to = is_store ? place : taker;
    links.insert({to / made_together, from / register_lanes});
    made.insert(to / made_together);
  }
  return std::max(links.size() - made.size(), made.size());
}

/// With a `skew`, which is how far the leaders are past an aligned address, the pieces are aligned.
std::optional<Cover> cover_with(unsigned length, ArrayRef<Need> needs, const ThreadAccess& access,
                                std::optional<int64_t> skew = {}) {
  Cover cover{.length = length};
  cover.places.resize(needs.size());
  for (size_t next = 0; next < needs.size();) {
    Cover::Piece piece{needs[next].leader, needs[next].distance};
    if (skew) piece.start -= (piece.start + *skew) & (length * access.bytes() - 1);
    int64_t last = -1, taken = 0;
    for (; next < needs.size() && needs[next].leader == piece.leader; next++) {
      auto distance = static_cast<uint64_t>(needs[next].distance - piece.start);
      if (distance >= length * static_cast<uint64_t>(access.bytes())) break;
      int64_t element = static_cast<int64_t>(distance) / access.bytes();
      if (distance % access.bytes() != 0 || (access.is_store() && element == last)) return std::nullopt;
      cover.places[needs[next].taker] = static_cast<int>(cover.pieces.size() * length + element);
      last = element, taken++;
    }
    bool has_gaps = access.is_store() && taken < length;
    if (!access.is_private() && (last + 1 < length || has_gaps)) return std::nullopt;
    cover.cost += has_gaps ? 3 : 1;
    cover.pieces.push_back(piece);
  }
  return cover;
}

class PieceAccessor : LaneMemory {
 public:
  PieceAccessor(GangValues& values, ArrayRef<ThreadAccess> fields, const Cover& cover)
      : LaneMemory(values, fields[0]),
        fields_(fields),
        cover_(cover),
        place_(indexed_place(values, access_)),
        takers_(cover.pieces.size() * cover.length, PoisonMaskElem),
        lanes_of_(cover.pieces.size()) {
    for (auto [taker, place] : enumerate(cover.places)) {
      takers_[place] = static_cast<int>(taker);
      lanes_of_[place / cover.length] |= uint64_t{1} << taker % b_.width;
    }
  }

  void load() {
    auto in_pieces = [&] {
      Values pieces, loaded, places = starts();
      if (cover_.pieces.back().leader == 0 && values_.layout.segments() == 1)
        prefetch_ahead(places[0], std::ssize(fields_) * access_.bytes());
      for (auto [index, start] : enumerate(places))
        pieces.push_back(load_plain(part_type(cover_.length), harmless_if(is_idle(index), start)));
      Value* all = b_.concatenate(pieces);
      for (size_t field = 0; field < fields_.size(); field++)
        loaded.push_back(b_.CreateShuffleVector(all, ArrayRef(cover_.places).slice(field * b_.width, b_.width)));
      return loaded;
    };
    define_fields(fields_, b_.choose(guard(), in_pieces, [&] { return gather_fields(fields_, place_); }));
  }

  void store() {
    Values stored = stored_fields(fields_);
    auto in_pieces = [&] {
      Value* all = b_.concatenate(stored);
      for (auto [index, start] : enumerate(starts())) {
        ArrayRef<int> takers = ArrayRef(takers_).slice(index * cover_.length, cover_.length);
        Value* piece = b_.CreateShuffleVector(all, without_gaps(takers));
        if (has_all_lanes() && !is_contained(takers, PoisonMaskElem))
          store_one(piece, start);
        else
          store_under(predicate(takers), piece, start, is_idle(index));
      }
      return Values{};
    };
    b_.choose(guard(), in_pieces, [&] {
      for (auto [field, vector] : zip_equal(fields_, stored))
        scatter(place_of(field, place_), vector, /*is_hot=*/false);
      return Values{};
    });
  }

 private:
  bool has_all_lanes() const { return values_.mask == b_.all_lanes() || !access_.is_private(); }

  Value* is_idle(size_t piece) {
    return has_all_lanes() ? b_.getFalse() : b_.CreateIsNull(b_.CreateAnd(values_.mask, lanes_of_[piece]));
  }

  /// With few lanes to place, LLVM would move them one by one, where one permutation does.
  static SmallVector<int> without_gaps(ArrayRef<int> takers) {
    SmallVector<int> filled;
    int nearest = *find_if(takers, [](int taker) { return taker != PoisonMaskElem; });
    for (int taker : takers) filled.push_back(nearest = taker == PoisonMaskElem ? nearest : taker);
    return filled;
  }

  Value* predicate(ArrayRef<int> takers) {
    SmallVector<uint32_t> bits;
    for (int taker : takers) bits.push_back(taker == PoisonMaskElem ? 0 : 1U << taker % b_.width);
    Value* masks = b_.CreateVectorSplat(bits.size(), b_.CreateZExt(values_.mask, b_.getInt32Ty()));
    return b_.CreateIsNotNull(b_.CreateAnd(masks, ConstantDataVector::get(b_.getContext(), bits)));
  }

  /// Whether each active lane is where the offsets say.
  Value* guard() {
    const LaneOffsets& offsets = cover_.offsets;
    if (offsets.is_proved && values_.mask == b_.all_lanes()) return b_.getTrue();
    SmallVector<int> leaders(ArrayRef(offsets.leaders).take_front(b_.width));
    SmallVector<Constant*> steps;
    for (int64_t distance : ArrayRef(offsets.distances).take_front(b_.width)) {
      if (distance % place_.scale != 0) return b_.getFalse();
      steps.push_back(ConstantInt::getSigned(place_.index->getType()->getScalarType(), distance / place_.scale));
    }
    Value *firsts = b_.CreateShuffleVector(place_.index, leaders), *step = ConstantVector::get(steps);
    Value* strays = b_.CreateICmpNE(place_.index, b_.CreateAdd(firsts, step));
    if (access_.is_private()) return b_.CreateIsNull(b_.both(b_.to_mask(strays), values_.mask));
    Value* wraps = b_.CreateXor(b_.CreateICmpSLT(place_.index, firsts), b_.CreateIsNeg(step));
    return b_.both(b_.CreateIsNull(b_.to_mask(b_.CreateOr(strays, wraps))), b_.is_full(values_.mask));
  }

  /// Uniform terms are added as scalars, so that a loop need not take the vector apart on each trip.
  Value* first_lane_of(Value* offset) {
    for (unsigned side = 0; side < 2 && is_addition(offset) && values_.mask == b_.all_lanes(); side++)
      if (Value* term = cast<User>(offset)->getOperand(side); values_.pattern(term).is_uniform())
        return b_.CreateAdd(first_lane_of(cast<User>(offset)->getOperand(1 - side)), values_.base(term));
    return b_.CreateExtractElement(values_.vector(offset), uint64_t{0});
  }

  Values starts() {
    Value* spilled = cover_.pieces.back().leader == 0 ? nullptr : b_.spill(place_.index, 0);
    auto pointer = [&](unsigned leader) {
      if (spilled) return spilled_pointer(place_, spilled, leader);
      return place_.at(b_, access_.is_private() ? first_lane_of(split_constant(access_.address()).first)
                                                : b_.CreateExtractElement(place_.index, uint64_t{0}));
    };
    std::array<Value*, abi::kWarpSize> of_leaders{};
    Values starts;
    for (auto [leader, start] : cover_.pieces) {
      if (!of_leaders[leader]) of_leaders[leader] = pointer(leader);
      starts.push_back(b_.CreatePtrAdd(of_leaders[leader], b_.getInt64(start)));
    }
    return starts;
  }

  ArrayRef<ThreadAccess> fields_;
  const Cover& cover_;
  const IndexedPlace place_;
  SmallVector<int> takers_;         ///< The reverse of `Cover::places`.
  SmallVector<uint64_t> lanes_of_;  ///< Each piece's, as a mask.
};

}  // namespace

std::optional<Cover> find_cover(const Plan& plan, Isa isa, ArrayRef<ThreadAccess> fields) {
  const Layout& layout = plan.context.layout;
  const ThreadAccess& access = fields[0];
  if (layout.width < 4 || access.bytes() > 8 || access.is_ordered() || access.space() == Space::Local) return {};
  auto [root, skew] = split_constant(access.address());
  LaneOffsets offsets = plan.offsets().of(root);
  ArrayRef<uint8_t> leaders = ArrayRef(offsets.leaders).take_front(layout.width);
  // Classes may overlap in memory. Their pieces are stored in turn, which must leave the highest lane's value.
  if (access.is_store() && !is_sorted(leaders)) return {};
  SmallVector<Need, abi::kWarpSize> needs;
  unsigned classes = 0;
  for (auto [lane, leader] : enumerate(leaders)) classes += lane == leader;
  if (classes > layout.width / 2) return {};
  for (const ThreadAccess& field : fields)
    for (auto [leader, distance] : zip(leaders, offsets.distances)) {
      if (!isInt<24>(distance)) return {};  // So that no wrap lies between two lanes of shared memory.
      needs.push_back({leader, distance + distance_between(access, field), static_cast<unsigned>(needs.size())});
    }
  sort(needs);

  std::optional<Cover> best;
  auto register_lanes = static_cast<unsigned>(register_bits(isa) / 8 / access.bytes());
  double shuffle_cost = isa == Isa::Avx512 && access.bytes() > 1 ? 1 : access.bytes() < 4 ? 4 : 2;
  for (unsigned length = register_lanes; length >= 2 && length * access.bytes() >= kShortestPieceBytes; length /= 2) {
    std::optional<Cover> cover = cover_with(length, needs, access);
    // A load that straddles an earlier store must wait until that has reached the cache.
    if (cover && access.is_private() && classes == 1 && plan.pattern(root).zeros >= Log2_64(length * access.bytes()))
      if (auto aligned = cover_with(length, needs, access, skew); aligned && aligned->cost <= cover->cost)
        cover = std::move(aligned);
    if (!cover || cover->pieces.size() * kFewestTakers > needs.size()) continue;
    unsigned made_together = access.is_store() ? length : std::min(register_lanes, layout.width);
    cover->cost +=
        classes + shuffle_cost * count_shuffles(cover->places, register_lanes, made_together, access.is_store());
    cover->cost /= static_cast<double>(fields.size());
    if (cover->cost <= (best ? best->cost : kClearGain * 2 * layout.width)) best = std::move(cover);
  }
  if (best) best->offsets = offsets;
  return best;
}

void widen_in_pieces(GangValues& values, ArrayRef<ThreadAccess> fields, const Cover& cover) {
  PieceAccessor accessor(values, fields, cover);
  fields[0].is_load() ? accessor.load() : accessor.store();
}

}  // namespace heddle::compiler::simd
