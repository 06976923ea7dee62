// fuzzer --NAME [LIBFUZZER_FLAG...] CORPUS_DIR|FILE: runs libFuzzer on the target of that name. A
// corpus first gets the target's seeds.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/target.h"

namespace {

const minispark::test::FuzzTarget* target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> arguments(*argv, *argv + *argc);
  for (const auto& [name, each] : minispark::test::FuzzTargets()) {
    if (arguments.size() > 2 && arguments[1] == "--" + name) target = &each;
  }
  if (target == nullptr) {
    std::cerr
        << "Usage: fuzzer --NAME [FLAG...] CORPUS_DIR|FILE, with a NAME from tests/fuzz/targets\n";
    std::exit(2);
  }
  const std::filesystem::path corpus = arguments.back();
  if (std::filesystem::is_regular_file(corpus)) return 0;
  std::filesystem::create_directories(corpus);
  int number = 0;
  for (const std::string& seed : target->seeds()) {
    std::ofstream(corpus / ("seed-" + std::to_string(number++))) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target->Accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
