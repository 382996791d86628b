// The tensor-core instructions, as shuffles and scalar arithmetic. Each form of product is a warp function,
// though the engine makes the commonest.
//
// A warp holds a matrix as tiles, one register to a tile. A tile has 8 lines (rows of A and of the accumulator, columns
// of B), and four neighbouring lanes share a line, each with the next few elements. So lane `4 * group + member` holds
// two neighbouring results of row `group` in each 8x8 tile of the accumulator. It fetches row `group` of A and two
// columns of B by shuffles, and adds their products in order.
//
// `mma` fixes this layout. `wmma` leaves its own opaque, and gets what a GPU gives it: the same, with `m8n32k16` done
// as the transpose of `m32n8k16`.

#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

struct ProductSize {
  unsigned m = 0, n = 0, k = 0;
};

ProductSize product_size(const LoweringSite& site) {
  ProductSize shape;
  for (std::string_view modifier : site.form.modifiers) {
    unsigned* next = nullptr;
    if (modifier.size() < 2 || modifier[0] != 'm' || modifier[1] > '9') continue;
    for (char c : modifier) {
      if (c > '9') next = c == 'm' ? &shape.m : c == 'n' ? &shape.n : &shape.k;
      if (c <= '9') *next = *next * 10 + (c - '0');
    }
  }
  return shape;
}

bool is_sparse(const LoweringSite& site) { return site.has("sp") || site.has("sp::ordered_metadata"); }

bool is_transposed(const LoweringSite& site) { return site.has("m8n32k16"); }

enum class Role { A, B, Accumulator };

Role transposed(Role role) { return role == Role::A ? Role::B : role == Role::B ? Role::A : role; }

/// How one matrix is spread over a warp's registers.
struct Fragment {
  Role role;
  Type type;
  unsigned width;      ///< Of an element.
  unsigned run;        ///< Neighbouring elements that a lane holds in one tile.
  unsigned lines;      ///< Tiles across the lines.
  unsigned depth;      ///< Tiles along a line.
  unsigned registers;  ///< That hold different elements.
  unsigned operands;   ///< `wmma` repeats the registers of `.f16` inputs to fill eight.

  Fragment(LoweringSite& site, Role role, Type type) : role(role), type(type), width(ptx::bits_of(type)) {
    ProductSize shape = product_size(site);
    if (is_transposed(site)) std::swap(shape.m, shape.n);
    run = role == Role::Accumulator ? 2 : std::max(32 / width, 1u);
    lines = (role == Role::B ? shape.n : shape.m) / 8;
    depth = (role == Role::Accumulator ? shape.n : shape.k) / (4 * run);
    if (role == Role::A && is_sparse(site)) depth /= 2;
    registers = elements() * width / register_width();
    operands = site.is("wmma") && role != Role::Accumulator && type == Type::F16 ? 8 : registers;
    if (registers == 0 || registers > 8) site.fail("the shape does not suit the type");
  }

  unsigned register_width() const { return std::max(width, 32u); }
  Type register_type() const { return width == 64 ? Type::B64 : Type::B32; }
  unsigned elements() const { return lines * depth * run; }
  /// The first of a lane's elements in a tile.
  unsigned start(unsigned line, unsigned step) const {
    unsigned together = role == Role::B ? 1 : std::min(lines, 2U);
    return run * ((line / together * depth + step) * together + line % together);
  }
};

class Warp {
 public:
  explicit Warp(LoweringSite& site)
      : lane(site.emitter.special(Special::Lane)), group(lane >> 2), member(lane & 3), site_(site) {}

  Val lane, group, member;

  Val shuffle(Val value, Val source) {
    if (value.bits() == 64) {
      Val low = shuffle(value.field(0, 32), source);
      return concatenate(low, shuffle(value.field(32, 32), source));
    }
    return site_.emitter.primitive(Primitive::Shuffle, {value, source, site_.emitter.word(~0u)});
  }

 private:
  LoweringSite& site_;
};

std::vector<Val> cut(std::span<const Val> registers, unsigned width) {
  std::vector<Val> elements;
  for (Val whole : registers)
    for (unsigned first = 0; first < whole.bits(); first += width) elements.push_back(whole.field(first, width));
  return elements;
}

/// Packs 16-bit and 8-bit elements into words.
std::vector<Val> join(std::vector<Val> elements) {
  while (elements[0].bits() < 32) {
    for (size_t i = 0; i < elements.size() / 2; ++i) elements[i] = concatenate(elements[2 * i], elements[2 * i + 1]);
    elements.resize(elements.size() / 2);
  }
  return elements;
}

/// The numbers in some registers, ready to multiply. One-bit elements stay in words.
std::vector<Val> numbers(LoweringSite& site, std::span<const Val> registers, Type type) {
  constexpr uint32_t kTf32Bits = ~0u << 13;
  std::vector<Val> elements = cut(registers, type == Type::B1 ? 32 : ptx::bits_of(type));
  for (Val& element : elements) {
    if (type == Type::TF32) element = element & kTf32Bits;
    element = ptx::is_float(type) ? unpack_float(site, element, type) : element.resize(32, ptx::is_signed(type));
  }
  return elements;
}

Val add_product(LoweringSite& site, Val sum, Val a, Val b) {
  if (!sum.is_float()) return (site.has("xor") ? count_ones(a ^ b) : site.has("and") ? count_ones(a & b) : a * b) + sum;
  // A float holds any product of two halves exactly, so a CPU with no FMA needs none.
  bool in_two_steps = site.type(1) == Type::F16 && site.frame.program.options.isa == Isa::Sse4;
  return in_two_steps ? a * b + sum : rounded_fma(a, b, sum, rounding_of(site));
}

/// A sum of products in the making.
struct DotProduct {
  Val sum;
  std::vector<Val> row, column;
};

/// The products advance together, so that each number is used up soon after it is first needed.
std::vector<Val> accumulate(LoweringSite& site, const std::vector<DotProduct>& products) {
  bool saturates = site.has("satfinite") && !products[0].sum.is_float();
  std::vector<Val> sums(products.size());
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = saturates ? products[i].sum.constant(0) : products[i].sum;
  for (size_t k = 0; k < products[0].row.size(); ++k)
    for (size_t i = 0; i < sums.size(); ++i)
      sums[i] = add_product(site, sums[i], products[i].row[k], products[i].column[k]);
  for (size_t i = 0; saturates && i < sums.size(); ++i) sums[i] = saturating_add(products[i].sum, sums[i]);
  return sums;
}

std::vector<Val> result_registers(LoweringSite& site, std::vector<Val> sums) {
  if (site.type() == Type::F16)
    for (Val& sum : sums) sum = pack_float(site, sum, Type::F16, Rounding::Nearest);
  return join(std::move(sums));
}

/// The registers of the line of A or B whose four lanes start at `first_lane`, in the tiles `line`.
std::vector<Val> fetch_words(Warp& warp, const Fragment& fragment, std::span<const Val> registers, unsigned line,
                             Val first_lane) {
  std::vector<Val> fetched;
  for (unsigned step = 0; step < fragment.depth; ++step)
    for (unsigned member = 0; member < 4; ++member)
      fetched.push_back(warp.shuffle(registers[fragment.start(line, step) / fragment.run], first_lane + member));
  return fetched;
}

/// The same line's numbers. Converting costs more than shuffling, so each lane converts its own and hands them round.
std::vector<Val> fetch_numbers(LoweringSite& site, Warp& warp, const Fragment& fragment, std::span<const Val> registers,
                               unsigned line, Val first_lane) {
  if (fragment.width < 8) return numbers(site, fetch_words(warp, fragment, registers, line, first_lane), fragment.type);
  std::vector<Val> own = numbers(site, registers, fragment.type), fetched;
  for (unsigned step = 0; step < fragment.depth; ++step) {
    for (unsigned member = 0; member < 4; ++member) {
      for (unsigned i = 0; i < fragment.run; ++i) {
        Val number = own[fragment.start(line, step) + i], bits = warp.shuffle(number.as_integer(), first_lane + member);
        fetched.push_back(number.is_float() ? bits.as_float() : bits);
      }
    }
  }
  return fetched;
}

/// A sparse A keeps two of every four units of a row, and its metadata has two bits for the place of each.
unsigned sparse_unit(const Fragment& a) { return a.width < 16 ? 8 : 16; }

std::vector<Val> fetch_places(LoweringSite& site, Warp& warp, const Fragment& a, Val metadata, unsigned line) {
  unsigned lanes = a.depth * 16 / sparse_unit(a);  // Of each four, that hold metadata.
  Val first_lane = warp.group * 4 + site.immediate(5) * lanes % 4;
  std::vector<Val> parts(a.depth);
  for (unsigned step = 0; step < a.depth; ++step) {
    parts[step] = sparse_unit(a) == 8 ? warp.shuffle(metadata, first_lane + (2 * step + line))
                                      : warp.shuffle(metadata, first_lane + step).field(16 * line, 16);
  }
  return cut(parts, 2);
}

/// The units of a column of B that meet the units that a sparse row keeps.
std::vector<Val> pick_units(const std::vector<Val>& column, const std::vector<Val>& places, unsigned unit) {
  std::vector<Val> picked(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    Val place = places[i].resize(32);
    Val word = unit == 8 ? column[i / 2] : select(place < 2, column[i & ~1], column[i | 1]);
    picked[i] = (word >> (place * unit & 31)).resize(unit);
  }
  return join(std::move(picked));
}

/// `registers` has those of A, of B and of the accumulator, and then a sparse A's metadata.
std::vector<Val> multiply_add(LoweringSite& site, const Fragment& a, const Fragment& b, const Fragment& c,
                              std::span<const Val> registers) {
  std::span<const Val> a_registers = registers.first(a.registers),
                       b_registers = registers.subspan(a.registers, b.registers);
  std::vector<Val> sums = numbers(site, registers.subspan(a.registers + b.registers, c.registers), c.type);
  Warp warp(site);
  std::vector<std::vector<Val>> rows(a.lines), places(a.lines);
  for (unsigned line = 0; line < a.lines; ++line) {
    rows[line] = fetch_numbers(site, warp, a, a_registers, line, warp.group * 4);
    if (is_sparse(site)) places[line] = fetch_places(site, warp, a, registers.back(), line);
  }
  std::vector<DotProduct> products(sums.size());
  for (unsigned tile = 0; tile < b.lines; ++tile) {
    for (unsigned i = 0; i < 2; ++i) {
      Val first_lane = (warp.member * 2 + i) * 4;
      std::vector<Val> column = is_sparse(site) ? fetch_words(warp, b, b_registers, tile, first_lane)
                                                : fetch_numbers(site, warp, b, b_registers, tile, first_lane);
      for (unsigned line = 0; line < a.lines; ++line) {
        unsigned index = c.start(line, tile) + i;
        products[index] = {
            sums[index], rows[line],
            is_sparse(site) ? numbers(site, pick_units(column, places[line], sparse_unit(a)), b.type) : column};
      }
    }
  }
  return result_registers(site, accumulate(site, products));
}

/// Whether it is a warp's part of a `wgmma` in all but where B lies. Sums of 8-bit floats are not: here they are exact.
bool suits_engine(const LoweringSite& site, const Fragment& a) {
  bool has_type = a.type == Type::TF32 || a.width == 16 || (a.width == 8 && !ptx::is_float(a.type));
  return site.frame.program.options.has_cooperation() && has_type && a.lines == 2 && a.depth == 2 && !is_sparse(site);
}

/// PTX asks for more, but these are the addresses and strides at which an H200 faults. It loads halves from shared
/// memory by rows of 16 bytes, and moves two neighbouring results at once.
void guard_matrix(LoweringSite& site, const Fragment& fragment, const MemoryRef& base, Val stride,
                  bool lines_are_contiguous) {
  bool is_input = fragment.role != Role::Accumulator;
  uint32_t bytes =
      is_input ? fragment.register_width() / 8 : (lines_are_contiguous ? fragment.run : 1) * fragment.width / 8;
  if (is_input && fragment.width == 16 && base.space != Space::Global) {
    constexpr uint32_t kRowBytes = 16;
    Val is_askew = unequal((base.address | stride * 2) & (kRowBytes - 1), 0);
    if (base.space == Space::Generic) is_askew = is_askew & site.emitter.primitive(Primitive::IsShared, {base.address});
    site.fault_if(is_askew, abi::Violation::MisalignedAddress, kRowBytes);
  }
  site.fault_if(unequal(base.address & (bytes - 1), 0), abi::Violation::MisalignedAddress, bytes);
}

/// Where each of a lane's elements lies, for `wmma.load` and `wmma.store`. `width` is set to the bits of one access.
std::vector<MemoryRef> element_accesses(LoweringSite& site, const Fragment& fragment, unsigned& width) {
  Warp warp(site);
  MemoryRef base = site.access();
  bool lines_are_contiguous = site.has((fragment.role == Role::B) != is_transposed(site) ? "col" : "row");
  unsigned leading = lines_are_contiguous ? fragment.depth * 4 * fragment.run : fragment.lines * 8;
  Val stride = site.count() > 2 ? site.in(2).resize(64) : site.emitter.integer(64, leading);
  if (fragment.width < 8 && !lines_are_contiguous) site.fail("this type needs A by rows and B by columns");
  width = lines_are_contiguous || fragment.width < 8 ? fragment.register_width() : fragment.width;
  guard_matrix(site, fragment, base, stride, lines_are_contiguous);
  base.alignment = 1;
  unsigned per_access = width / fragment.width;
  std::vector<MemoryRef> accesses(fragment.elements() / per_access);
  for (unsigned line = 0; line < fragment.lines; ++line) {
    for (unsigned step = 0; step < fragment.depth; ++step) {
      for (unsigned i = 0; i < fragment.run; i += per_access) {
        Val across = (warp.group + 8 * line).resize(64);
        Val along = ((warp.member + 4 * step) * fragment.run + i).resize(64);
        Val index = lines_are_contiguous ? across * stride + along : along * stride + across;
        Val offset = fragment.width < 8 ? index / (8 / fragment.width) : index * (fragment.width / 8);
        accesses[(fragment.start(line, step) + i) / per_access] = base.plus(offset);
      }
    }
  }
  return accesses;
}

/// For `ldmatrix` and `stmatrix`: where each of a lane's registers lies, or if it is transposed each half of one.
/// Lane `8 * matrix + row` gives the address of that row.
std::vector<MemoryRef> places_in_rows(LoweringSite& site) {
  Warp warp(site);
  MemoryRef own = site.in_shared(site.access());
  const ptx::Effect& rows = site.effect();
  site.fault_if(unequal(own.address.resize(32) & (rows.bytes - 1), 0) & (warp.lane < rows.lanes),
                abi::Violation::MisalignedAddress, rows.bytes);
  std::vector<MemoryRef> places;
  auto add = [&](Val lane, Val byte) {
    Val address = warp.shuffle(own.address.resize(32), lane).resize(64);
    places.push_back({.space = own.space, .address = address + byte.resize(64), .alignment = 1});
  };
  for (unsigned first = 0; first < rows.lanes; first += 8) {
    if (!site.has("trans")) add(warp.group + first, warp.member * 4);
    for (unsigned i = 0; site.has("trans") && i < 2; ++i) add(warp.member * 2 + (first + i), warp.group * 2);
  }
  return places;
}

/// Lanes read what other lanes wrote, so they meet before and after.
void sync_all_lanes(LoweringSite& site) { site.emitter.primitive(Primitive::SyncWarp, {site.emitter.word(~0u)}); }

}  // namespace

void mma(LoweringSite& site) {
  bool inputs_are_implied = site.type(2) == Type::None;  // `wmma.mma.f32.f32` multiplies halves.
  size_t left = is_transposed(site) ? 2 : 1, right = 3 - left;
  Fragment a(site, Role::A, inputs_are_implied ? Type::F16 : site.type(left));
  Fragment b(site, Role::B, inputs_are_implied ? Type::F16 : site.type(right));
  Fragment c(site, Role::Accumulator, site.type(inputs_are_implied ? 1 : 3));
  Fragment d(site, Role::Accumulator, site.type());
  std::vector<Val> registers;
  for (const auto& [index, fragment] : {std::pair(left, a), {right, b}, {3, c}}) {
    std::vector<Val> given = site.read_vector(site.operand(index), fragment.operands, fragment.register_type());
    registers.insert(registers.end(), given.begin(), given.begin() + fragment.registers);
  }
  std::string name(site.instruction.opcode);
  if (is_sparse(site)) {
    registers.push_back(site.in(4).as_integer());
    name += "." + std::to_string(site.immediate(5));
  }
  if (!site.failure().empty()) return;
  if (suits_engine(site, a) && c.type == d.type) {
    abi::ProductForm form{.a = matrix_element(a.type),
                          .b = matrix_element(b.type),
                          .sum = matrix_element(d.type),
                          .tiles = uint8_t(b.lines),
                          .a_in_registers = true,
                          .saturates = site.has("satfinite"),
                          .b_in_registers = true};
    return site.write_vector(site.operand(0), site.emitter.call_product(name, registers, d.registers, form), Type::B32);
  }
  auto body = [&](std::span<const Val> parameters) { return multiply_add(site, a, b, c, parameters); };
  site.write_vector(site.operand(0),
                    site.emitter.call_warp_function(name, registers, d.registers, d.register_width(), body),
                    d.register_type());
}

/// `mma.m8n8k4` on halves is four products, each in lanes `4q` to `4q + 3` and the four that are 16 higher.
void mma_by_quads(LoweringSite& site) {
  Warp warp(site);
  std::vector<bool> by_rows;
  for (std::string_view modifier : site.form.modifiers)
    if (modifier == "row" || modifier == "col") by_rows.push_back(modifier == "row");
  Val quad = warp.lane & 12, upper = (warp.lane >> 2) & 4;

  // Line `index` of A or B. A lane holds either one whole line, or one element of each of its quad's four lines.
  auto fetch = [&](size_t operand, Val index) {
    std::vector<Val> registers = site.read_vector(site.operand(operand), 2, Type::B32), line;
    Val first = quad | (index & 4) << 2;
    bool lane_holds_line = by_rows[operand - 1] == (operand == 1);
    for (unsigned k = 0; k < 4; ++k) {
      Val source = lane_holds_line ? first | (index & 3) : first | k;
      Val all = warp.shuffle(concatenate(registers[0], registers[1]), source);
      Val position = lane_holds_line ? index.constant(k) : index & 3;
      line.push_back(unpack_float(site, (all >> (position * 16).resize(64)).resize(16), Type::F16));
    }
    return line;
  };
  auto row_of = [&](Type type, unsigned i) {
    return upper | (type == Type::F16 ? warp.member : (warp.lane & 1) | (i & 2));
  };
  auto column_of = [&](Type type, unsigned i) {
    return type == Type::F16 ? quad.constant(i) : (warp.lane & 2) | (i & 5);
  };

  Type from = site.type(3), to = site.type();
  if (from == Type::F32 && to == Type::F16) return site.fail("an `.f32` accumulator needs an `.f32` result");
  std::vector<Val> registers = site.read_vector(site.operand(3), from == Type::F16 ? 4 : 8, Type::B32), sums(8);
  for (unsigned i = 0; i < 8; ++i) {
    Val row = row_of(to, i), column = column_of(to, i);
    if (from == to) {
      sums[i] = numbers(site, registers, from)[i];
    } else {  // The lane that holds this row has the pair of halves in one of two registers.
      Val source = quad | (row & 3) | (warp.lane & 16), low = warp.shuffle(registers[i / 4 * 2], source);
      Val pair = select(equal(column & 2, 0), low, warp.shuffle(registers[i / 4 * 2 + 1], source));
      sums[i] = unpack_float(site, pair.field(16 * (i & 1), 16), from);
    }
    std::vector<Val> a = fetch(1, row);
    sums[i] = accumulate(site, {{sums[i], a, fetch(2, column)}})[0];
  }
  site.write_vector(site.operand(0), result_registers(site, std::move(sums)), Type::B32);
}

void wmma_load(LoweringSite& site) {
  auto role = Role(site.form.choice({"a", "b", "c"}));
  Fragment fragment(site, is_transposed(site) ? transposed(role) : role, site.type());
  if (!site.failure().empty()) return;
  unsigned width = 0;
  std::vector<Val> elements;
  sync_all_lanes(site);
  for (const MemoryRef& access : element_accesses(site, fragment, width))
    elements.push_back(site.emitter.load(access, width));
  sync_all_lanes(site);
  std::vector<Val> registers = join(std::move(elements));
  for (unsigned i = fragment.registers; i < fragment.operands; ++i)
    registers.push_back(registers[i % fragment.registers]);
  site.write_vector(site.operand(0), registers, fragment.register_type());
}

void wmma_store(LoweringSite& site) {
  Fragment fragment(site, Role::Accumulator, site.type());
  unsigned width = 0;
  std::vector<MemoryRef> accesses = element_accesses(site, fragment, width);
  std::vector<Val> elements =
      cut(site.read_vector(site.operand(1), fragment.operands, fragment.register_type()), width);
  sync_all_lanes(site);
  for (size_t i = 0; i < accesses.size(); ++i) site.emitter.store(accesses[i], elements[i]);
  sync_all_lanes(site);
}

void load_matrix(LoweringSite& site) {
  std::vector<Val> elements;
  for (const MemoryRef& place : places_in_rows(site))
    elements.push_back(site.emitter.load(place, site.has("trans") ? 16 : 32));
  sync_all_lanes(site);
  site.write_vector(site.operand(0), join(std::move(elements)), Type::B32);
}

void store_matrix(LoweringSite& site) {
  std::vector<MemoryRef> places = places_in_rows(site);
  std::vector<Val> elements =
      cut(site.read_vector(site.operand(1), site.effect().lanes / 8, Type::B32), site.has("trans") ? 16 : 32);
  for (size_t i = 0; i < places.size(); ++i) site.emitter.store(places[i], elements[i]);
  sync_all_lanes(site);
}

void transpose_matrix(LoweringSite& site) {
  Warp warp(site);
  Val value = site.in(1);
  auto element = [&](unsigned i) {
    Val pair = warp.shuffle(value, (warp.member * 2 + i) * 4 + (warp.group >> 1));
    return (pair >> ((warp.group & 1) * 16)).resize(16);
  };
  Val low = element(0);
  site.out(concatenate(low, element(1)));
}

}  // namespace heddle::compiler::lower
