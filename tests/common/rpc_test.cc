

#include <atomic>

#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/rpc/server.h"
#include "common/status.h"
#include "proto/cluster.pb.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/methods.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(20);

proto::AppRef Numbered(uint64_t id) {
  proto::AppRef message;
  message.set_id(id);
  return message;
}

// A server on a free loopback port. Its unary method adds one, and its stream echoes.
class RpcTest : public testing::Test {
 protected:
  RpcTest() {
    server_->Handle<proto::AppRef>(
        rpc::kKillApp, [this](const auto& request) -> absl::StatusOr<rpc::Reply> {
          ++handled_;
          if (request.id() == 0) return absl::NotFoundError("no zero");
          return rpc::Reply::Of(Numbered(request.id() + 1).SerializeAsString());
        });
    server_->HandleStream(rpc::kConnectDriver, [this](const std::shared_ptr<rpc::Stream>& stream) {
      ++handled_;
      stream->Start<proto::AppRef>(
          [stream](proto::AppRef& message, std::string_view bytes) {
            stream->Send(message, bytes);
          },
          [](const absl::Status&) {});
    });
    server_->Serve();
  }
  ~RpcTest() override {
    loop_.Stop();
    server_->Stop();
  }

  absl::StatusOr<proto::AppRef> AddOne(uint64_t id) {
    return client_->CallFor<proto::AppRef>(server_->address().ToString(), rpc::kKillApp,
                                           Numbered(id));
  }

  // Opens a stream, sends one message, and fulfils `echo_` and `closed_` as they happen.
  void Send(const std::string& attachment) {
    const auto stream = client_->OpenStream(loop_, server_->address(), rpc::kConnectDriver).value();
    loop_.Call([&] {
      stream->Start<proto::AppRef>(
          [this, stream](proto::AppRef&, std::string_view bytes) {
            echo_.set_value(std::string(bytes));
          },
          [this](const absl::Status& why) { closed_.set_value(why); });
      stream->Send(Numbered(1), attachment);
    });
  }

  template <class T>
  static T Await(std::promise<T>& promise) {
    std::future<T> future = promise.get_future();
    if (future.wait_for(absl::ToChronoSeconds(kPatience)) != std::future_status::ready) {
      throw Error("The stream did not answer.");
    }
    return future.get();
  }

  const rpc::Credentials credentials_{.token = "the-token-of-this-test"};
  std::atomic<int> handled_ = 0;
  std::promise<std::string> echo_;
  std::promise<absl::Status> closed_;
  const std::unique_ptr<rpc::Server> server_ =
      rpc::Server::Listen({"127.0.0.1", 0}, credentials_).value();
  std::optional<rpc::Client> client_{std::in_place, credentials_, kPatience};
  rpc::EventLoop loop_;
};

TEST_F(RpcTest, ACallGivesTheHandlersReplyOrError) {
  EXPECT_EQ(AddOne(41).value().id(), 42);
  EXPECT_EQ(AddOne(0).status(), absl::NotFoundError("no zero"));
}

TEST_F(RpcTest, AWrongTokenReachesNoHandler) {
  client_.emplace(rpc::Credentials{.token = "the-token-of-this-tesT"}, kPatience);
  EXPECT_THAT(AddOne(1).status(), FailsWith("wrong token"));
  Send("");
  EXPECT_THAT(Await(closed_), FailsWith("wrong token"));
  EXPECT_EQ(handled_, 0);
}

TEST_F(RpcTest, AStreamCarriesAMessageFarAboveGrpcsLimit) {
  std::mt19937_64 random(1);
  const std::string block = RandomText(random, 100'003, "0123456789");
  std::string big;
  for (int i = 0; i < 200; ++i) big += block;
  Send(big);
  EXPECT_TRUE(Await(echo_) == big);
}

TEST_F(RpcTest, ASilentPeerEndsStreamsAndCalls) {
  client_.emplace(credentials_, absl::Milliseconds(300));
  std::promise<void> wake;
  server_->loop().Post([woken = wake.get_future().share()] { woken.wait(); });
  Send("");
  EXPECT_TRUE(absl::IsDeadlineExceeded(AddOne(1).status()));
  EXPECT_THAT(Await(closed_), FailsWith("silent for 300ms"));
}

TEST_F(RpcTest, APortInUseIsNamed) {
  const absl::Status status = rpc::Server::Listen(server_->address(), credentials_).status();
  EXPECT_THAT(status, FailsWith(server_->address().ToString()));
  EXPECT_THAT(status, FailsWith("in use"));
}

TEST(RpcMethodsTest, AreExactlyThoseOfTheProtos) {
  std::vector<std::string> declared;
  for (const Method& method : AllMethods()) declared.push_back("\"" + method.path + "\";");
  std::vector<std::string> named =
      PlainWords(Contents(MINISPARK_SOURCE_DIR "/common/rpc/methods.h"));
  std::erase_if(named, [](const std::string& word) { return !word.starts_with("\"/"); });
  ASSERT_FALSE(named.empty());
  EXPECT_THAT(named, testing::UnorderedElementsAreArray(declared));
}

}  // namespace
}  // namespace minispark::test
