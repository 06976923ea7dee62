// page_rank EDGES ITERATIONS: ranks the pages of lines "from to", and prints the top one.

#include <minispark.h>

using Page = int64_t;

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 2) throw minispark::Error("Usage: page_rank EDGES ITERATIONS");
    auto links = sc.TextFile(args[0])
                     .FlatMap([](std::string_view line) -> std::optional<std::pair<Page, Page>> {
                       const auto words = minispark::Words(line);
                       auto word = words.begin();
                       if (word == words.end() || word->starts_with('#')) return std::nullopt;
                       const auto from = minispark::Parse<Page>(*word);
                       if (++word == words.end()) {
                         throw minispark::Error(absl::StrFormat("'%s' is not 'from to'.", line));
                       }
                       return std::pair(from, minispark::Parse<Page>(*word));
                     })
                     .GroupByKey()
                     .Cache();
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
