// Fuzz targets: decoders that libFuzzer drives in the preset `fuzz`, and unit_tests always.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace minispark::test {

struct FuzzTarget {
  // False if the decoder refuses the input in an orderly way. Any exception from here is a finding.
  bool Accepts(std::string_view input) const;

  // Valid inputs.
  std::vector<std::string> (*seeds)();
  // Refuses an input by throwing minispark::Error.
  void (*decode)(std::string_view input);
};

const std::map<std::string, FuzzTarget>& FuzzTargets();
// Each file in targets/ calls this before `main`, with its own name.
bool AddFuzzTarget(const char* name, FuzzTarget target) noexcept;

// Makes it a finding unless `promise` is kept.
void Require(bool kept, const char* promise);

// The path of a file that holds `content` until the next call.
std::string AsFile(std::string_view content, const std::string& name = "input");

// Gives each whole frame from `offset` on its right checksum, so that what lies behind is reached.
std::string Resealed(std::string frames, size_t offset = 0);

}  // namespace minispark::test
