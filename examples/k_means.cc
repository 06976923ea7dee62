// k_means POINTS K ITERATIONS: clusters points, one on each line, starting from the first K. Prints
// one centre on each line.

#include <minispark.h>

namespace {

using Point = std::vector<double>;

struct Cluster {
  Point sum;
  int64_t points = 0;
};
using Clusters = std::vector<Cluster>;

Point ParsePoint(std::string_view line) {
  const auto words = minispark::Words(line);
  Point point;
  point.reserve(std::ranges::distance(words));
  for (const std::string_view word : words) point.push_back(minispark::Parse<double>(word));
  if (!std::ranges::all_of(point, [](double x) { return std::isfinite(x); })) {
    throw minispark::PermanentError(absl::StrFormat("'%s' is not a finite point.", line));
  }
  return point;
}

size_t Nearest(const Point& point, const std::vector<Point>& centres) {
  if (point.size() != centres[0].size()) throw minispark::Error("Points differ in dimension.");
  size_t nearest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (size_t k = 0; k < centres.size(); ++k) {
    double distance = 0;
    for (size_t d = 0; d < point.size(); ++d) {
      distance += (point[d] - centres[k][d]) * (point[d] - centres[k][d]);
    }
    if (distance < least) {
      least = distance;
      nearest = k;
    }
  }
  return nearest;
}

void Add(Cluster& cluster, const Point& sum, int64_t points) {
  for (size_t d = 0; d < sum.size(); ++d) cluster.sum[d] += sum[d];
  cluster.points += points;
}

}  // namespace

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 3 || args.Int(1) < 1 || args.Int(2) < 0) {
      throw minispark::Error("Usage: k_means POINTS K ITERATIONS");
    }
    auto points = sc.TextFile(args[0]).Map(ParsePoint).Filter([](const Point& point) {
      return !point.empty();
    });
    std::vector<Point> centres = points.Take(args.Int(1));
    if (std::ssize(centres) < args.Int(1)) throw minispark::Error("There are fewer points than K.");
    for (const Point& centre : centres) {
      if (centre.size() != centres[0].size()) throw minispark::Error("Points differ in dimension.");
    }
    points.Cache();

    for (int64_t round = 0; round < args.Int(2); ++round) {
      const auto shared = sc.Broadcast(centres);
      const Clusters clusters = points.Aggregate(
          Clusters(centres.size(), {Point(centres[0].size())}),
          [shared](Clusters& all, const Point& point) {
            Add(all[Nearest(point, *shared)], point, 1);
          },
          [](Clusters& all, const Clusters& part) {
            for (size_t k = 0; k < all.size(); ++k) Add(all[k], part[k].sum, part[k].points);
          });
      shared.Destroy();
      for (size_t k = 0; k < centres.size(); ++k) {
        if (clusters[k].points == 0) continue;
        centres[k] = clusters[k].sum;
        for (double& x : centres[k]) x /= clusters[k].points;
      }
    }
    for (const Point& centre : centres) {
      for (size_t d = 0; d < centre.size(); ++d)
        absl::PrintF("%s%.6f", d == 0 ? "" : " ", centre[d]);
      absl::PrintF("\n");
    }
  });
}
