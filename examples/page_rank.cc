// page_rank EDGES ITERATIONS: ranks the pages of lines "from to", and prints the top one.

#include <minispark.h>

namespace {

using Page = int64_t;

// Nothing for a blank line or a comment.
std::optional<std::pair<Page, Page>> ParseEdge(std::string_view line) {
  std::array<Page, 2> pages = {};
  size_t count = 0;
  for (const std::string_view word : minispark::Words(line)) {
    if (word.starts_with('#')) break;
    if (count < pages.size()) pages[count] = minispark::Parse<Page>(word);
    ++count;
  }
  if (count == 0) return std::nullopt;
  if (count != 2) throw minispark::PermanentError(absl::StrFormat("'%s' is not 'from to'.", line));
  return std::pair(pages[0], pages[1]);
}

}  // namespace

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 2 || args.Int(1) < 0)
      throw minispark::Error("Usage: page_rank EDGES ITERATIONS");
    auto links = sc.TextFile(args[0]).FlatMap(ParseEdge).GroupByKey().Cache();
    auto ranks = links.MapValues([](const auto&) { return 1.0; });

    for (int64_t round = 0; round < args.Int(1); ++round) {
      ranks = links.Join(ranks)
                  .Values()
                  .FlatMap<std::pair<Page, double>>([](const auto& page, auto& emit) {
                    const auto& [targets, rank] = page;
                    const double share = rank / targets.size();
                    for (const Page target : targets) emit({target, share});
                  })
                  .ReduceByKey(std::plus{})
                  .MapValues([](double shares) { return 0.15 + 0.85 * shares; });
    }
    for (const auto& [page, rank] : ranks.Top(1, [](const auto& entry) { return entry.second; })) {
      absl::PrintF("%d %.6f\n", page, rank);
    }
  });
}
