#include "backend/cpu/engine/product/product_ranges.h"

#include "backend/cpu/engine/product/matrix_descriptor.h"

namespace heddle::cpu {

std::vector<BlockObserver::Range> ranges_read_by(const abi::Product& product, unsigned part, uint64_t shared) {
  constexpr uint32_t kLines = MatrixDescriptor::kCoreLines, kBytes = MatrixDescriptor::kPieceBytes;
  std::vector<BlockObserver::Range> ranges;
  auto add = [&](uint64_t descriptor, bool is_transposed, uint32_t first_tile, uint32_t tiles, uint32_t pieces) {
    MatrixDescriptor matrix(descriptor, is_transposed);
    size_t first = ranges.size();
    for (uint32_t line = 0; line < kLines * (is_transposed ? pieces : tiles); ++line) {
      for (uint32_t piece = 0; piece < (is_transposed ? tiles : pieces); ++piece) {
        uint64_t address = shared + (is_transposed ? matrix.offset_of(line, first_tile + piece)
                                                   : matrix.offset_of(first_tile * kLines + line, piece));
        if (ranges.size() > first && ranges.back().address + ranges.back().bytes == address)
          ranges.back().bytes += kBytes;
        else
          ranges.push_back({address, kBytes});
      }
    }
  };
  const abi::ProductForm& form = product.form;
  if (!form.a_in_registers) add(product.a_descriptor, form.a_transposed, 2 * part, 2, 2);
  add(product.b_descriptor, form.b_transposed, 0, form.tiles, form.is_sparse ? 4 : 2);
  return ranges;
}

}  // namespace heddle::cpu
