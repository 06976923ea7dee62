// Rows A1 and A2, for the port of `minispark ui`.

#include "tests/cluster/harness/web_ui.h"

#include "tests/faults/fault_test.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using A1WebUi = FaultTest;
using A2WebUi = FaultTest;

Lines AllRoutes() {
  Lines routes = {"/",        "/main.js",     "/style/theme.css", "/icon.svg",
                  "/metrics", "/api/cluster", "/api/apps",        "/api/apps/last"};
  for (const std::string part :
       {"jobs", "jobs/0", "stages", "stages/0", "tasks", "findings", "executors", "storage",
        "accumulators", "settings", "timeline", "logs", "trace", "queries"}) {
    routes.push_back("/api/apps/last/" + part);
  }
  return routes;
}

TEST_F(A1WebUi, EveryRouteOfTheWebUiNeedsTheToken) {
  cluster_.Start();
  ASSERT_EQ(Submit({"share"}).Wait().code, 0);
  const WebUi ui(cluster_);
  std::string near_miss = ui.token();
  near_miss.back() ^= 1;
  const std::string cookie = "minispark_" + std::to_string(ui.port()) + "=";
  const std::vector<Headers> wrong = {{},
                                      {{"Authorization", "Bearer "}},
                                      {{"Authorization", "Bearer " + near_miss}},
                                      {{"Authorization", "Bearer " + ui.token().substr(1)}},
                                      {{"Cookie", cookie}},
                                      {{"Cookie", cookie + ui.token()}}};
  const std::string refusal = ui.Send("/nothing").body;
  for (const std::string& route : AllRoutes()) {
    EXPECT_EQ(ui.Send(route, ui.WithToken()).status, 200) << route;
    for (const Headers& headers : wrong) {
      const HttpReply reply = ui.Send(route, headers);
      EXPECT_EQ(reply.status, 401) << route;
      EXPECT_EQ(reply.body, refusal) << route;
    }
    EXPECT_EQ(ui.Send(route, {}, "POST").status, 401) << route;
    EXPECT_EQ(ui.Send(route, ui.WithToken(), "DELETE").status, 405) << route;
  }
}

TEST_F(A1WebUi, TheSignInLinkIsTradedForACookieAndNeitherHoldsTheToken) {
  cluster_.Start();
  WebUi ui(cluster_);
  EXPECT_THAT(ui.process().out(),
              AllOf(HasSubstr("http://127.0.0.1:"), Not(HasSubstr(ui.token()))));
  for (const std::string& target : Lines{"/sign-in", "/sign-in?code=", ui.sign_in_target() + "0"}) {
    const HttpReply refused = ui.Send(target);
    EXPECT_EQ(refused.status, 401) << target;
    EXPECT_EQ(refused.Header("Set-Cookie"), "") << target;
  }

  const HttpReply reply = ui.Send(ui.sign_in_target());
  EXPECT_EQ(reply.Header("Location"), "/");
  const std::string set = reply.Header("Set-Cookie");
  EXPECT_THAT(
      set, AllOf(HasSubstr("; HttpOnly"), HasSubstr("; SameSite=Lax"), Not(HasSubstr(ui.token()))));
  const std::string cookie = set.substr(0, set.find(';'));
  EXPECT_EQ(ui.Send("/api/apps", {{"Cookie", "other=1; " + cookie}}).status, 200);

  const WebUi second(cluster_);
  EXPECT_EQ(second.Send(ui.sign_in_target()).status, 401);
  EXPECT_EQ(second.Send("/api/apps", {{"Cookie", cookie}}).status, 401);
}

TEST_F(A1WebUi, TheViewerTokenReadsButRunsNothing) {
  cluster_.Start();
  const WebUi ui(cluster_);
  const std::string viewer = PlainLines(cluster_.Output({"ui", "--viewer-token"})).at(0);
  EXPECT_EQ(ui.Send("/metrics", {{"Authorization", "Bearer " + viewer}}).status, 200);

  dir_.Write("secrets/token", viewer);
  const std::string master = cluster_.Query({"cluster", "status"}).at("master");
  Process submit({kMinispark, "submit", "--master", master, kScenarios, "share"},
                 {{"MINISPARK_STATE_DIR", dir_.path()}});
  EXPECT_THAT(submit.Wait(), Refuses(1, "token"));
  Process other({MINISPARK_BINARY_DIR "/bin/minispark", "ui", "--viewer-token"},
                {{"MINISPARK_STATE_DIR", dir_.path()}});
  const std::string of_another_cluster = PlainLines(other.Wait().out).at(0);
  EXPECT_EQ(ui.Send("/metrics", {{"Authorization", "Bearer " + of_another_cluster}}).status, 401);
}

TEST_F(A1WebUi, TheWebUiAnswersOnlyToItsOwnNames) {
  cluster_.Start();
  const WebUi ui(cluster_);
  for (const std::string host : {"localhost:8000", "127.0.0.1", "[::1]:4040"}) {
    EXPECT_EQ(ui.Send("/api/apps", ui.WithToken({{"Host", host}})).status, 200) << host;
  }
  for (const std::string host :
       {"other.test", "localhost.other.test:4040", "127.0.0.1.other.test", "["}) {
    EXPECT_EQ(ui.Send("/api/apps", ui.WithToken({{"Host", host}})).status, 403) << host;
    EXPECT_EQ(ui.Send(ui.sign_in_target(), {{"Host", host}}).status, 403) << host;
  }
}

TEST_F(A1WebUi, TheWebUiListensWiderOnlyWithTls) {
  cluster_.Start();
  EXPECT_THAT(cluster_.Run({"ui", "--host", "0.0.0.0", "--port", "0"}),
              Refuses(1, "minispark certs"));
  cluster_.Output({"certs"});
  const WebUi ui(cluster_, {"--host", "0.0.0.0"});
  EXPECT_THAT(ui.sign_in_url(), StartsWith("https://"));
  EXPECT_EQ(ui.Send("/api/apps").status, 401);
  EXPECT_EQ(ui.Get("/api/apps"), Json::array());
  EXPECT_THAT(ui.Send(ui.sign_in_target()).Header("Set-Cookie"), HasSubstr("; Secure"));
}

TEST_F(A2WebUi, NoPathOfTheWebUiLeadsToAFile) {
  cluster_.Start();
  ASSERT_EQ(Submit({"share"}).Wait().code, 0);
  const WebUi ui(cluster_);
  const std::string id = ui.Get("/api/apps/last").at("id");
  const std::string marker = dir_.Write("marker.js", "untouched");
  for (const std::string& target :
       Lines{"/../secrets/token", "/%2e%2e/secrets/token", "/" + marker, "/../../.." + marker,
             "/main.js%00", "libminispark_http.so", "/libminispark_http.so",
             "/api/apps/../secrets/token", "/api/apps/..%2fsecrets/logs",
             "/api/apps/" + id + "%00/logs", "/api/apps/" + id + "/../../secrets/token",
             "/api/apps/" + id + "/events", "/api/apps/" + id + "/stages/..", "/api/apps//logs",
             "/api/apps/last/logs?executor=../../secrets/token", "/api/apps/last/logs?executor=-1",
             "/api/apps/last/logs?executor=4294967296"}) {
    const HttpReply reply = ui.Send(target, ui.WithToken());
    EXPECT_THAT(reply.status, testing::AnyOf(400, 404)) << target;
    EXPECT_THAT(reply.body, AllOf(Not(HasSubstr(ui.token())), Not(HasSubstr("untouched"))))
        << target;
  }
  EXPECT_EQ(Contents(marker), "untouched");
}

TEST_F(A2WebUi, TheWebUiGivesNothingPastAnEnd) {
  cluster_.Start();
  ASSERT_EQ(Submit({"share"}).Wait().code, 0);
  const WebUi ui(cluster_);
  const std::string whole = ui.Text("/main.js");
  for (const std::string range : {"bytes=0-99999999", "bytes=99999999-", "bytes=0-1,99999999-"}) {
    EXPECT_EQ(ui.Send("/main.js", ui.WithToken({{"Range", range}})).body, whole) << range;
  }
  const std::string huge = "9223372036854775807";
  EXPECT_EQ(ui.Get("/api/apps/last/tasks?limit=" + huge + "&offset=" + huge), Json::array());
  EXPECT_EQ(ui.Get("/api/apps/last/logs?limit=" + huge + "&offset=" + huge).at("lines"),
            Json::array());
  EXPECT_EQ(ui.Get("/api/apps/last/timeline?width=0&from=" + huge).at("lanes").at(0).at("bars"),
            Json::array());
}

}  // namespace
}  // namespace minispark::test
