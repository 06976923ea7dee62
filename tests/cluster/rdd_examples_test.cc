// The examples that join, cache and share, on inputs small enough to work out by hand.

#include "tests/cluster/harness/cluster.h"

namespace minispark::test {
namespace {

class RddExamplesTest : public testing::Test {
 protected:
  RddExamplesTest() { cluster_.Start(); }

  Outcome Submit(const std::string& example, Command arguments) const {
    arguments.insert(arguments.begin(), {"submit", Example(example)});
    return cluster_.Run(arguments);
  }
  std::string Input(std::string_view text) { return dir_.Write(std::to_string(inputs_++), text); }

 private:
  const TempDir dir_;
  const Cluster cluster_;
  int inputs_ = 0;
};

TEST_F(RddExamplesTest, PageRank) {
  // After one round the ranks are 1, 0.575 and 1.425.
  const std::string edges = Input("# from to\n1 2\n1\t3\n\n2 3\n3 1\n");
  EXPECT_THAT(Submit("page_rank", {edges, "1"}), Prints("3 1.425000\n"));
  EXPECT_THAT(Submit("page_rank", {edges, "2"}), Prints("1 1.361250\n"));
}

TEST_F(RddExamplesTest, PageRankNamesWhatIsMalformed) {
  EXPECT_THAT(Submit("page_rank", {Input("1 2\n3\n"), "1"}), Refuses(1, "'3' is not 'from to'"));
  EXPECT_THAT(Submit("page_rank", {Input("1 2\n3 four\n"), "1"}), Refuses(1, "'four'"));
  EXPECT_THAT(Submit("page_rank", {Input("1 2\n"), "many"}), Refuses(1, "'many'"));
  EXPECT_THAT(Submit("page_rank", {}), Refuses(1, "Usage: page_rank"));
}

TEST_F(RddExamplesTest, KMeans) {
  const std::string points = Input("0 0\n0 2\n\n10 10\n10 12\n");
  EXPECT_THAT(Submit("k_means", {points, "2", "1"}),
              Prints("0.000000 0.000000\n6.666667 8.000000\n"));
  EXPECT_THAT(Submit("k_means", {points, "2", "3"}),
              Prints("0.000000 1.000000\n10.000000 11.000000\n"));
}

TEST_F(RddExamplesTest, KMeansNamesWhatIsMalformed) {
  EXPECT_THAT(Submit("k_means", {Input("0 0\n1 x\n"), "1", "1"}), Refuses(1, "'x'"));
  EXPECT_THAT(Submit("k_means", {Input("0 0\n1\n"), "1", "1"}), Refuses(1, "differ in dimension"));
  EXPECT_THAT(Submit("k_means", {Input("0 0\n"), "2", "1"}), Refuses(1, "fewer points than K"));
}

TEST_F(RddExamplesTest, CoGroup) {
  EXPECT_THAT(Submit("cogroup",
                     {Input("a\t1\nb\t2\na\t3\n\nc\t4\n"), Input("a\tx\na\ty\nb\t\na\tz\nd\tw\n")}),
              Prints("7\n"));
  EXPECT_THAT(Submit("cogroup", {}), Prints("ada: roles [admin, editor], scores [90, 85]\n"
                                            "bob: roles [guest], scores []\n"
                                            "cy: roles [], scores [72]\n"));
}

TEST_F(RddExamplesTest, CoGroupNamesWhatIsMalformed) {
  EXPECT_THAT(Submit("cogroup", {Input("a\t1\n"), Input("a 1\n")}),
              Refuses(1, "'a 1' is not 'key<TAB>value'"));
  EXPECT_THAT(Submit("cogroup", {Input("a\t1\n")}), Refuses(1, "Usage: cogroup"));
}

TEST_F(RddExamplesTest, LogReportCountsBadLinesOnce) {
  std::string log = "garbage\n\n";
  for (const char* end : {"200 100", "204 -", "404 7", "200 23", "999 1", "OK 1"}) {
    log += std::string("::1 - - [10/Oct/2026:13:55:36 +0000] \"GET / HTTP/1.1\" ") + end + "\n";
  }
  EXPECT_THAT(Submit("log_report", {Input(log)}), Prints("client error\t1 requests\t7 bytes\n"
                                                         "success\t3 requests\t123 bytes\n"
                                                         "bad lines\t3\n"));
}

}  // namespace
}  // namespace minispark::test
