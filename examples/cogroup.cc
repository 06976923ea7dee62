// cogroup A B: for lines "key<TAB>value", prints the sum over keys of left count x right count.
// With no arguments, it cogroups two small lists and prints each group.

#include <absl/strings/str_join.h>
#include <minispark.h>

namespace {

void ShowGroups(minispark::Context& sc) {
  const auto roles = sc.Parallelize(std::vector<std::pair<std::string, std::string>>{
      {"ada", "admin"}, {"bob", "guest"}, {"ada", "editor"}});
  const auto scores = sc.Parallelize(
      std::vector<std::pair<std::string, int>>{{"ada", 90}, {"cy", 72}, {"ada", 85}});
  for (const auto& [name, groups] : roles.CoGroup(scores).SortByKey().Collect()) {
    absl::PrintF("%s: roles [%s], scores [%s]\n", name, absl::StrJoin(groups.first, ", "),
                 absl::StrJoin(groups.second, ", "));
  }
}

}  // namespace

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.empty()) return ShowGroups(sc);
    if (args.size() != 2) throw minispark::Error("Usage: cogroup [A B]");
    const auto read = [&](const std::string& path) {
      return sc.TextFile(path)
          .Filter([](std::string_view line) { return !line.empty(); })
          .Map([](std::string_view line) {
            const auto entry = minispark::SplitOnce(line, '\t');
            if (entry.first.size() == line.size()) {
              throw minispark::PermanentError(
                  absl::StrFormat("'%s' is not 'key<TAB>value'.", line));
            }
            return entry;
          });
    };
    const auto pairs = read(args[0]).CoGroup(read(args[1])).Map([](const auto& row) {
      const auto& [left, right] = row.second;
      return left.size() * right.size();
    });
    absl::PrintF("%d\n", pairs.Sum());
  });
}
