// ICU decides, and a table remembers its answer for each letter. Going through the table takes no
// branch on a letter's length or script, which ICU mispredicts in mixed text.
#include "executor/sql/functions/letter_case.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include <atomic>
#include <cstring>

#include "executor/sql/functions/valid_utf8.h"

namespace minispark::sql {
namespace {

// The bytes of one character, the first in the lowest.
using Letter = uint32_t;
// For a letter that becomes several, depends on its neighbours, or is not UTF-8.
constexpr Letter kNoLetter = ~Letter{0};

// For each case, by a hash of the letter: that letter, and in the upper half what it becomes.
std::atomic<uint64_t> known[2][1 << 16];

size_t SizeOf(Letter letter) { return 0x4322'1111'1111'1111 >> (letter >> 2 & 0x3C) & 7; }

void AskIcu(std::string_view text, bool upper, std::string& out) {
  std::string buffer;
  text = Mended(text, buffer);
  out.clear();
  icu::StringByteSink<std::string> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  if (upper)
    icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status);
  else
    icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
}

[[gnu::noinline]] Letter Learn(Letter letter, bool upper) {
  const std::string_view bytes(reinterpret_cast<const char*>(&letter), SizeOf(letter));
  if (!IsValidUtf8(bytes) || (!upper && bytes == "Σ")) return kNoLetter;
  std::string changed;
  AskIcu(bytes, upper, changed);
  if (changed.size() != SizeOf(static_cast<uint8_t>(changed[0]))) return kNoLetter;
  Letter result = 0;
  std::memcpy(&result, changed.data(), changed.size());
  return result;
}

}  // namespace

void PutInCase(std::string_view text, bool upper, std::string& out) {
  // No letter grows by more than half.
  out.resize(text.size() + text.size() / 2 + 2 * sizeof(Letter));
  char* next = out.data();
  size_t at = 0;
  while (at < text.size()) {
    Letter letter = 0;
    std::memcpy(&letter, &text[at], sizeof letter);
    const size_t size = SizeOf(letter);
    letter &= kNoLetter >> (32 - 8 * size);
    std::atomic<uint64_t>& slot = known[upper ? 1 : 0][letter * 0x9E3779B1 >> 16];
    uint64_t entry = slot.load(std::memory_order_relaxed);
    if (static_cast<Letter>(entry) != letter) [[unlikely]] {
      entry = letter | uint64_t{Learn(letter, upper)} << 32;
      slot.store(entry, std::memory_order_relaxed);
    }
    const auto changed = static_cast<Letter>(entry >> 32);
    if (changed == kNoLetter) break;
    std::memcpy(next, &changed, sizeof changed);
    next += SizeOf(changed);
    at += size;
  }
  at == text.size() ? out.resize(next - out.data()) : AskIcu(text, upper, out);
}

}  // namespace minispark::sql
