// word_count IN OUT: writes "word<TAB>count" by falling count, and prints the top ten.

#include <minispark.h>

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 2) throw minispark::Error("Usage: word_count IN OUT");
    auto counts =
        sc.TextFile(args[0])
            .FlatMap([](std::string_view line) { return minispark::Words(line); })
            .Map([](std::string_view word) { return std::pair(word, int64_t{1}); })
            .ReduceByKey(std::plus{})
            .SortBy([](const auto& entry) { return std::pair(-entry.second, entry.first); });
    auto lines = counts.Map(
        [](const auto& entry) { return absl::StrFormat("%s\t%d", entry.first, entry.second); });
    lines.SaveAsTextFile(args[1]);
    for (const std::string& line : lines.Take(10)) absl::PrintF("%s\n", line);
  });
}
