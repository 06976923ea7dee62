// A call is a kStart with JSON, whose number says how many kData follow. The answer is any number
// of kData, and then a kEnd with JSON or a kError.

#include "driver/python/rdd_service.h"

#include <sys/socket.h>

#include <nlohmann/json.hpp>
#include <set>

#include "common/rpc/credentials.h"
#include "common/rpc/proof.h"
#include "common/status.h"
#include "driver/api/context.h"
#include "driver/connect/python_environment.h"
#include "driver/connect/server.h"
#include "driver/connect/threads.h"
#include "driver/runtime.h"
#include "executor/python/kernels.h"

namespace minispark::python {
namespace {

using internal::kKernelId;
using internal::NodePtr;
using Json = nlohmann::json;

// What the calls of one program share.
class Program {
 public:
  explicit Program(Context& application) : context(application) {}

  Json Add(const NodePtr& node) {
    const std::lock_guard lock(mutex_);
    nodes_[node->id] = node;
    return {node->id, node->partitions};
  }
  // Until `Release`. Its id is negative, unlike a node's.
  int Keep(std::shared_ptr<const void> binding) {
    const std::lock_guard lock(mutex_);
    bindings_[--last_binding_] = std::move(binding);
    return last_binding_;
  }
  NodePtr Node(int id) {
    const std::lock_guard lock(mutex_);
    return nodes_.at(id);
  }
  void Release(int id) {
    std::unique_lock lock(mutex_);
    const auto released = nodes_.extract(id);
    const auto unbound = bindings_.extract(id);
    lock.unlock();
  }

  // Stage names point to their text.
  const char* Lasting(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return names_.insert(name).first->c_str();
  }

  // It starts with the first SparkSession.
  connect::Server& Server() {
    const std::lock_guard lock(mutex_);
    if (!server_) server_.emplace(context, connect::Endpoint{.token = Token()});
    return *server_;
  }
  static std::string Token() {
    return rpc::ConnectToken(ValueOrThrow(rpc::Credentials::Load()).token);
  }
  void Sweep() {
    const std::lock_guard lock(mutex_);
    if (server_) server_->Sweep();
  }

  Context& context;

 private:
  std::mutex mutex_;
  std::set<std::string> names_;
  std::map<int, NodePtr> nodes_;
  std::optional<connect::Server> server_;
  std::map<int, std::shared_ptr<const void>> bindings_;
  int last_binding_ = 0;
};

// One call, with a method for each kind.
class Call {
 public:
  Call(Program& program, const Channel& channel, Json request, std::vector<std::string> blobs)
      : program_(program),
        context_(program.context),
        channel_(channel),
        request_(std::move(request)),
        blobs_(std::move(blobs)) {}

  Json Answer() {
    static const std::map<std::string, Json (Call::*)()> kMethods = {
        {"describe_application", &Call::DescribeApplication},
        {"parallelize", &Call::Parallelize},
        {"read", &Call::Read},
        {"apply", &Call::Apply},
        {"shuffle", &Call::Shuffle},
        {"union", &Call::Union},
        {"coalesce", &Call::Coalesce},
        {"persist", &Call::Persist},
        {"set_checkpoint_folder", &Call::SetCheckpointFolder},
        {"checkpoint", &Call::Checkpoint},
        {"describe", &Call::Describe},
        {"collect", &Call::Collect},
        {"save", &Call::Save},
        {"broadcast", &Call::Broadcast},
        {"release_broadcast", &Call::ReleaseBroadcast},
        {"accumulate", &Call::Accumulate},
        {"cancel", &Call::Cancel},
        {"connect", &Call::Connect},
        {"bind", &Call::Bind},
        {"from_frame", &Call::FromFrame},
        {"to_frame", &Call::ToFrame}};
    for (const int id : request_.at("released")) program_.Release(id);
    context_.SetJobGroup(request_.value("group", ""));
    return (this->*kMethods.at(request_.at("call")))();
  }

 private:
  Rdd<std::string> Input() { return Rdd<std::string>(program_.Node(request_.at("node"))); }
  std::vector<NodePtr> Inputs() {
    std::vector<NodePtr> nodes;
    for (const int id : request_.at("nodes")) nodes.push_back(program_.Node(id));
    return nodes;
  }
  const char* Name() { return program_.Lasting(request_.at("name")); }
  int Partitions() { return internal::CheckPartitions(request_.at("partitions"), "An RDD"); }
  // Each name says where in the Python program it was made.
  static internal::Where Nowhere() { return {}; }

  Json DescribeApplication() {
    Environment::Get().AddImportPath(request_.at("import_path"));
    return {context_.AppId(), context_.DefaultParallelism(),
            internal::Runtime::Active()->config().Text(settings::kMaster)};
  }

  // A frame for each partition.
  Json Parallelize() {
    return program_.Add(context_.Parallelize(blobs_, blobs_.size(), Nowhere()).node());
  }

  Json Read() {
    const std::string format = request_.at("format");
    const std::string path = request_.at("path");
    std::optional<int> least;
    if (!request_.at("partitions").is_null()) least = Partitions();
    if (format == "objects")
      return program_.Add(context_.ObjectFile<std::string>(path, Nowhere()).node());
    if (format == "lines") {
      return program_.Add(internal::NarrowNode<LinesKernel>(
          context_.TextFile(path, least, Nowhere()).node(), "", Nowhere(), false, ""));
    }
    const auto files = format == "texts" ? context_.WholeTextFiles(path, least, Nowhere())
                                         : context_.BinaryFiles(path, least, Nowhere());
    return program_.Add(internal::NarrowNode<FilesKernel>(files.node(), "", Nowhere(), false, ""));
  }

  Json Apply() {
    Function function =
        Environment::Get().Prepare("minispark.pipeline", request_.at("name"),
                                   {{"version", request_.at("version")}}, std::move(blobs_.at(0)));
    if (!request_.at("accumulates")) function.accumulator = -1;
    internal::NodeSpec spec{
        .operation = Name(), .kernel = kKernelId<FunctionKernel>, .parents = Inputs()};
    spec.partitions = spec.parents.at(0)->partitions;
    const int width = request_.at("product") ? spec.partitions : 0;
    if (width > 0) {
      spec.partitions =
          internal::CheckPartitions(int64_t{width} * spec.parents.at(1)->partitions, "cartesian");
      spec.reads = [width](int partition) {
        return std::vector<internal::ParentPartition>{{0, partition % width},
                                                      {1, partition / width}};
      };
    }
    spec.payload = internal::Serialize(function, width);
    return program_.Add(internal::Derive(std::move(spec)));
  }

  Json Shuffle() {
    const NodePtr writer = internal::NarrowNode<FrameShuffleWriter>(
        Input().node(), Name(), Nowhere(), false, internal::Serialize(Partitions()));
    return program_.Add(internal::Derive({.operation = Name(),
                                          .partitions = Partitions(),
                                          .kernel = kKernelId<FrameShuffleReader>,
                                          .shuffles = {writer}}));
  }

  Json Union() {
    return program_.Add(
        internal::UnionNode(Inputs(), kKernelId<internal::ConcatKernel<std::string>>, Nowhere()));
  }

  Json Coalesce() { return program_.Add(Input().Coalesce(Partitions(), Nowhere()).node()); }

  Json Persist() {
    const bool memory = request_.at("memory");
    const bool disk = request_.at("disk");
    Input().Unpersist();
    if (memory || disk)
      Input().Persist(!disk    ? StorageLevel::kMemoryOnly
                      : memory ? StorageLevel::kMemoryAndDisk
                               : StorageLevel::kDiskOnly);
    return nullptr;
  }

  Json SetCheckpointFolder() {
    context_.SetCheckpointDir(request_.at("path"));
    return nullptr;
  }

  Json Checkpoint() { return *Input().Checkpoint("", Nowhere()).CheckpointPath(); }

  Json Describe() { return Input().ToDebugString(); }

  Json Collect() {
    const NodePtr node = Input().node();
    for (const SharedBytes& result :
         internal::ActionRun(*node, Name(), Nowhere())
             .Run(node, kKernelId<internal::CollectKernel<std::string>>,
                  internal::Serialize(UINT64_MAX), request_.at("partitions"))) {
      ByteReader in(result);
      for (auto left = in.Get<uint64_t>(); left > 0; --left)
        channel_.Send(Kind::kData, 0, in.GetText());
    }
    return nullptr;
  }

  Json Save() {
    const std::string format = request_.at("format");
    if (format == "objects") {
      Input().SaveAsObjectFile(request_.at("path"), Nowhere());
    } else {
      Input().SaveAsTextFile(request_.at("path"),
                             format == "gzip"   ? Compression::kGzip
                             : format == "zstd" ? Compression::kZstd
                                                : Compression::kNone,
                             Nowhere());
    }
    return nullptr;
  }

  Json Broadcast() {
    const internal::BroadcastRef ref = Environment::Get().Broadcast(blobs_.at(0));
    if (request_.contains("kind"))
      Environment::Get().AddFile({request_.at("name"), request_.at("kind"), ref});
    return {ref.id, ref.size};
  }

  Json ReleaseBroadcast() {
    internal::ReleaseBroadcast({request_.at("id")}, request_.at("destroy"));
    return nullptr;
  }

  Json Accumulate() {
    channel_.Send(Kind::kData, 0, Environment::Get().TakeAccumulatorUpdates());
    return nullptr;
  }

  Json Cancel() {
    if (request_.at("groups").is_null()) context_.CancelAllJobs();
    for (const std::string group : request_.at("groups")) context_.CancelJobGroup(group);
    return nullptr;
  }

  Json Connect() {
    return absl::StrFormat("sc://localhost:%d/;token=%s", program_.Server().port(),
                           Program::Token());
  }

  Json Bind() {
    return program_.Keep(
        program_.Server().Bind(request_.at("user"), request_.at("session"), blobs_.at(0)));
  }

  Json FromFrame() {
    return program_.Add(
        program_.Server().ArrowFramesOf(request_.at("user"), request_.at("session"), blobs_.at(0)));
  }

  Json ToFrame() {
    return program_.Server().AddArrowFrames(request_.at("user"), request_.at("session"),
                                            Input().node(), request_.at("schema"));
  }

  Program& program_;
  Context& context_;
  const Channel& channel_;
  const Json request_;
  std::vector<std::string> blobs_;
};

void ServeCalls(Program& program, const Channel& channel) {
  while (const std::optional<Message> start = channel.Receive()) {
    std::vector<std::string> blobs;
    while (blobs.size() < start->number) {
      std::optional<Message> blob = channel.Receive();
      if (!blob) return;
      blobs.push_back(std::move(blob->bytes));
    }
    try {
      const Json answer =
          Call(program, channel, Json::parse(start->bytes), std::move(blobs)).Answer();
      channel.Send(Kind::kEnd, 0, answer.dump(-1, ' ', false, Json::error_handler_t::replace));
    } catch (const std::exception& error) {
      channel.Send(Kind::kError, 0, error.what());
    }
  }
}

}  // namespace

bool ServeRdds(Context& context, const Channel& control) {
  Program program(context);
  connect::Threads threads;
  std::vector<std::weak_ptr<Channel>> callers;
  std::optional<Message> message;
  while ((message = control.Receive([&] { program.Sweep(); }, 1000)) &&
         message->kind == Kind::kStart) {
    std::optional<Channel> received = control.ReceiveChannel();
    if (!received) break;
    const auto caller = std::make_shared<Channel>(*std::move(received));
    std::erase_if(callers, [](const auto& each) { return each.expired(); });
    if (threads.Run([&program, caller] { ServeCalls(program, *caller); }))
      callers.push_back(caller);
  }
  internal::Runtime::Active()->Abort("The Python program has ended.");
  for (const std::weak_ptr<Channel>& each : callers) {
    if (const auto caller = each.lock()) shutdown(caller->fd(), SHUT_RDWR);
  }
  return message && message->kind == Kind::kEnd;
}

}  // namespace minispark::python
