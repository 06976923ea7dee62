// Callers without the token, listeners without it, and names that are paths. These use gRPC's
// completion queues, because ThreadSanitizer cannot follow its callbacks from thread to thread.

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <csignal>

#include "common/ids.h"
#include "common/rpc/grpc_support.h"
#include "common/rpc/methods.h"
#include "tests/faults/fault_test.h"
#include "tests/faults/scripted_peer.h"
#include "tests/support/matchers.h"
#include "tests/support/methods.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Headers = std::map<std::string, std::string>;

// A call with just these headers.
absl::Status CallPlainly(const std::string& address, const std::string& method,
                         const Headers& headers, const std::string& request = "") {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  for (const auto& [key, value] : headers) context.AddMetadata(key, value);
  grpc::CompletionQueue queue;
  const auto call = stub.PrepareUnaryCall(&context, method, rpc::ToByteBuffer(request), &queue);
  grpc::ByteBuffer reply;
  grpc::Status status;
  call->StartCall();
  call->Finish(&reply, &status, &status);
  queue.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) {
  }
  return rpc::FromGrpc(status);
}

// Stands for another account's server on a port that a master had. It agrees to everything.
class Impostor {
 public:
  explicit Impostor(const rpc::Address& address) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials());
    builder.RegisterAsyncGenericService(&service_);
    std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
    queue_ = queue.get();
    server_ = builder.BuildAndStart();
    loop_ = std::make_unique<rpc::EventLoop>(std::move(queue));
    if (server_ == nullptr) throw Error("The port is taken.");
    loop_->Call([this] { Accept(); });
  }

  ~Impostor() {
    server_->Shutdown(gpr_time_0(GPR_CLOCK_MONOTONIC));
    loop_->Stop();
  }

  // The headers of a call of that method.
  Headers Overhear(const std::string& method) {
    Headers headers;
    WaitUntil("it is called", [&] {
      headers = loop_->Call([&] { return heard_[method]; });
      return !headers.empty();
    });
    return headers;
  }

 private:
  struct Call {
    grpc::GenericServerContext context;
    grpc::GenericServerAsyncReaderWriter stream{&context};
  };

  void Accept() {
    const auto call = std::make_shared<Call>();
    void* tag = loop_->Tag([this, call](bool ok) {
      if (!ok) return;
      Accept();
      for (const auto& [key, value] : call->context.client_metadata()) {
        if (key.starts_with("minispark"))
          heard_[call->context.method()][{key.begin(), key.end()}] = {value.begin(), value.end()};
      }
      call->stream.WriteAndFinish(rpc::ToByteBuffer(""), {}, grpc::Status::OK,
                                  loop_->Tag([call](bool) {}));
    });
    service_.RequestCall(&call->context, &call->stream, queue_, queue_, tag);
  }

  std::map<std::string, Headers> heard_;
  grpc::AsyncGenericService service_;
  grpc::ServerCompletionQueue* queue_ = nullptr;
  std::unique_ptr<rpc::EventLoop> loop_;
  std::unique_ptr<grpc::Server> server_;
};

// Has a job waiting in mid-run, and knows its ports.
class AccessTest : public FaultTest {
 protected:
  Process StartJob() {
    cluster_.Start(/*workers=*/1);
    return Submit({"held", gates_.path(), "1", "0"}, {"spark.executor.instances=1"});
  }

  void SetUp() override {
    gate_.AwaitArrival();
    worker_ = cluster_.Status().at("workers").at(0).at("address");
    const std::string app = cluster_.Query({"apps"}).at(0).at("id");
    proto::LaunchExecutor launch;
    ASSERT_TRUE(launch.ParseFromString(
        Contents(fs::directory_iterator(cluster_.work_dir())->path() / app / "launch-0")));
    app_ = launch.app();
  }

  void TearDown() override {
    gate_.Open();
    EXPECT_THAT(job_.Wait(), Prints(kHeldAnswer));
    EXPECT_THAT(Column<int>(cluster_.Query({"tasks", "last"}), "attempt"), testing::Each(0));
    FaultTest::TearDown();
  }

  Process job_ = StartJob();
  std::string worker_;
  proto::AppDescription app_;
};

using A1 = AccessTest;

TEST_F(A1, EveryRpcNeedsTheToken) {
  const std::map<std::string, Lines> servers = {
      {"Master", {MasterAddress().ToString()}},
      {"Worker", {worker_}},
      {"WorkerFiles", {worker_}},
      {"Driver", {app_.driver_address()}},
      {"DriverFiles", {app_.driver_address(), MasterAddress().ToString()}}};
  rpc::Client stranger({.token = "not-the-token-of-this-cluster"}, absl::Seconds(20));
  // To KillApp, it names the running application.
  proto::AppRef request;
  request.set_id(app_.id());
  for (const Method& method : AllMethods()) {
    for (const std::string& server : servers.at(method.service)) {
      SCOPED_TRACE(method.path);
      EXPECT_THAT(stranger.Call(server, method.path.c_str(), request).status(),
                  FailsWith("wrong token"));
      EXPECT_THAT(CallPlainly(server, method.path, {{rpc::kProtocolKey, rpc::kProtocolVersion}},
                              request.SerializeAsString()),
                  FailsWith("wrong token"));
      EXPECT_FALSE(CallPlainly(server, method.path, {}, request.SerializeAsString()).ok());
    }
  }
  EXPECT_FALSE(fs::exists(cluster_.state_dir() + "/submissions"));
}

TEST_F(A1, AnotherStateFolderCannotSubmitJoinOrKill) {
  const std::string url = MasterAddress().ToMasterUrl();
  for (Command command : std::vector<Command>{
           {"submit", "--master", url, kScenarios, "share"},
           {"submit", "--master", url, "--deploy-mode", "cluster", kScenarios, "share"},
           {"worker", url},
           {"kill", "--master", url, FormatAppId(app_.id())}}) {
    command.insert(command.begin(), kMinispark);
    EXPECT_THAT(Process(command, {{"MINISPARK_STATE_DIR", dir_.path()}}).Wait(),
                Refuses(1, "wrong token"));
  }
}

TEST_F(A1, ListeningBeyondLoopbackNeedsTls) {
  EXPECT_THAT(cluster_.Run({"master", "--host", "192.0.2.1"}), Refuses(1, "needs TLS"));
  EXPECT_THAT(cluster_.Run({"master", "--host", "0.0.0.0"}), Refuses(1, "Cannot listen on"));
}

TEST_F(A1, TheTokenIsPrivateAndInNoLogOrCommandLine) {
  EXPECT_EQ(fs::status(cluster_.state_dir() + "/secrets/token").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  const Cluster::Pids pids = cluster_.PidsOf(0);
  std::string visible = Logs() + Contents(cluster_.state_dir() + "/cluster/master.log");
  for (const pid_t pid : {pids.worker, pids.executor, job_.pid()}) {
    for (const char* part : {"cmdline", "environ"})
      visible += Contents(absl::StrFormat("/proc/%d/%s", pid, part));
  }
  EXPECT_THAT(visible, Not(HasSubstr(Secrets().token)));
}

TEST_F(A1, AListenerOnADeadMastersPortLearnsNothingAndIsNotBelieved) {
  const rpc::Address master = MasterAddress();
  const pid_t pid = cluster_.Status().at("master_pid");
  kill(pid, SIGKILL);
  WaitUntil("the master is gone",
            [&] { return !IsLocked(cluster_.state_dir() + "/cluster/master.pid"); });
  std::map<std::string, Headers> overheard;
  {
    Impostor impostor(master);
    const auto disbelieves = Refuses(1, "does not have the cluster's token");
    EXPECT_THAT(cluster_.Run({"cluster", "status", "--master", master.ToMasterUrl()}), disbelieves);
    for (const char* method : {rpc::kGetStatus, rpc::kConnectWorker, rpc::kConnectDriver}) {
      overheard[method] = impostor.Overhear(method);
    }
  }
  cluster_.StartMasterAt(master.ToMasterUrl());
  for (const auto& [method, headers] : overheard) {
    EXPECT_THAT(testing::PrintToString(headers), Not(HasSubstr(Secrets().token)));
    EXPECT_THAT(CallPlainly(master.ToString(), method, headers), FailsWith("only just started"));
  }
  WaitUntil("the worker is back", [this] { return cluster_.Status().at("workers").size() == 1; });
}

using A2 = AccessTest;

TEST_F(A2, NamesThatArePathsAreRefused) {
  cluster_.AddWorker({"--cores", "64"});
  const std::string marker = cluster_.state_dir() + "/marker";
  ThrowIfError(WriteFileAtomically(marker, "untouched"));
  for (const std::string& name :
       {std::string("../../../../marker"), marker, std::string(".."), std::string("a\0/b", 4)}) {
    for (const bool as_binary : {false, true}) {
      proto::DriverToMaster message;
      proto::AppDescription& app = *message.mutable_hello()->mutable_app() = app_;
      app.set_id(NewAppId());
      app.set_name(name);
      proto::ShippedFile& file = *app.add_files() = app.binary();
      as_binary ? app.mutable_binary()->set_sha256(name) : file.set_name(name);
      ScriptedPeer<proto::MasterToDriver> driver(Secrets(), MasterAddress(), rpc::kConnectDriver);
      driver.Send(message);
      message.set_launch_executor(0);
      driver.Send(message);
      EXPECT_THAT(driver.Await(&proto::MasterToDriver::has_exited).exited().exit().reason(),
                  HasSubstr(as_binary ? "malformed SHA-256" : "name is a path"));
      message.mutable_goodbye();
      driver.Send(message);
      driver.Await(&proto::MasterToDriver::has_ended);
    }
  }
  EXPECT_EQ(Contents(marker), "untouched");
}

TEST_F(A2, ARangePastTheEndIsRefused) {
  rpc::Client client(Secrets(), absl::Seconds(20));
  constexpr uint64_t kLargest = std::numeric_limits<uint64_t>::max();
  proto::ReadShuffleRequest shuffle;
  shuffle.set_app(app_.id());
  proto::ReadShuffleRequest::Range& range = *shuffle.add_ranges();
  proto::ReadBlobRequest blob;
  blob.set_blob(app_.binary().blob());
  const auto both_succeed = [&](uint64_t offset, uint64_t length) {
    range.set_offset(offset);
    range.set_length(length);
    blob.set_offset(offset);
    blob.set_length(length);
    return std::vector{client.Call(worker_, rpc::kReadShuffle, shuffle).ok(),
                       client.Call(app_.driver_address(), rpc::kReadBlob, blob).ok()};
  };
  EXPECT_THAT(both_succeed(0, 1), ElementsAre(true, true));
  EXPECT_THAT(both_succeed(app_.binary().size(), 1), ElementsAre(false, false));
  EXPECT_THAT(both_succeed(kLargest, 2), ElementsAre(false, false));
  EXPECT_THAT(both_succeed(1, kLargest), ElementsAre(false, false));

  proto::FilePiece piece;
  piece.set_offset(uint64_t{1} << 40);
  EXPECT_THAT(client.Call(MasterAddress().ToString(), rpc::kPutFile, piece).status(),
              FailsWith("earlier piece"));
}

}  // namespace
}  // namespace minispark::test
