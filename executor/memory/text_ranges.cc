#include "executor/memory/text_ranges.h"

#include <link.h>

#include <algorithm>
#include <bit>
#include <span>

#include "common/serialization/views.h"

namespace minispark {

void TextRanges::Seal() {
  std::ranges::sort(ranges_, std::less{}, &std::string_view::data);
  // Drops ranges that lie within an earlier one, so that ends rise as starts do.
  const auto inner = std::ranges::unique(ranges_, internal::Encloses);
  ranges_.erase(inner.begin(), inner.end());
}

bool TextRanges::Covers(std::string_view text) const {
  const auto after =
      std::ranges::upper_bound(ranges_, text.data(), std::less{}, &std::string_view::data);
  return after != ranges_.begin() && internal::Encloses(after[-1], text);
}

bool IsReadOnlyData(std::string_view text) {
  static const TextRanges* const segments = [] {
    auto* found = new TextRanges;
    dl_iterate_phdr(
        [](dl_phdr_info* module, size_t, void* ranges) {
          for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
            if (segment.p_type == PT_GNU_RELRO ||
                (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)) {
              const auto* start = std::bit_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
              static_cast<TextRanges*>(ranges)->Add({start, segment.p_memsz});
            }
          }
          return 0;
        },
        found);
    found->Seal();
    return found;
  }();
  return segments->Covers(text);
}

}  // namespace minispark
