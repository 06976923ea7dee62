// sort_lines IN OUT: sorts lines by their bytes, across the part files.

#include <minispark.h>

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 2) throw minispark::Error("Usage: sort_lines IN OUT");
    sc.TextFile(args[0]).SortBy([](std::string_view line) { return line; }).SaveAsTextFile(args[1]);
  });
}
