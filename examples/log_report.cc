// log_report LOGS: sums a web server's access log, in the Common Log Format, by kind of response.
// It looks status codes up in a broadcast table, and counts bad lines in an accumulator.

#include <minispark.h>

namespace {

struct Traffic {
  int64_t requests = 0;
  int64_t bytes = 0;
};

struct Request {
  int status = 0;
  int64_t bytes = 0;
};

// From: 127.0.0.1 - - [10/Oct/2026:13:55:36 +0000] "GET /index.html HTTP/1.1" 200 2326
std::optional<Request> ParseRequest(std::string_view line) {
  const size_t quoted = line.find('"');
  const size_t after = line.find("\" ", quoted == std::string_view::npos ? quoted : quoted + 1);
  if (after == std::string_view::npos) return std::nullopt;
  const auto [status, rest] = minispark::SplitOnce(line.substr(after + 2), ' ');
  const std::string_view bytes = minispark::SplitOnce(rest, ' ').first;
  try {
    return Request{minispark::Parse<int>(status),
                   bytes == "-" ? 0 : minispark::Parse<int64_t>(bytes)};
  } catch (const minispark::Error&) {
    return std::nullopt;
  }
}

}  // namespace

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 1) throw minispark::Error("Usage: log_report LOGS");
    const auto kinds = sc.Broadcast(std::map<int, std::string>{{1, "informational"},
                                                               {2, "success"},
                                                               {3, "redirect"},
                                                               {4, "client error"},
                                                               {5, "server error"}});
    const auto bad_lines = sc.Accumulator().Named("bad lines");

    const auto traffic = sc.TextFile(args[0])
                             .FlatMap([kinds, bad_lines](std::string_view line)
                                          -> std::optional<std::pair<std::string_view, Traffic>> {
                               const std::optional<Request> request = ParseRequest(line);
                               if (request && kinds->contains(request->status / 100)) {
                                 return {{kinds->at(request->status / 100), {1, request->bytes}}};
                               }
                               if (!line.empty()) bad_lines += 1;
                               return std::nullopt;
                             })
                             .ReduceByKey([](Traffic a, Traffic b) {
                               return Traffic{a.requests + b.requests, a.bytes + b.bytes};
                             });
    for (const auto& [kind, total] : traffic.SortByKey().Collect()) {
      absl::PrintF("%s\t%d requests\t%d bytes\n", kind, total.requests, total.bytes);
    }
    absl::PrintF("bad lines\t%d\n", bad_lines.Value());
  });
}
