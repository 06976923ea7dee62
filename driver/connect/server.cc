#include "driver/connect/server.h"

#include <absl/strings/numbers.h>

#include "common/connect_settings.h"
#include "common/state_dir.h"
#include "driver/connect/execution.h"
#include "driver/connect/labels.h"
#include "driver/connect/progress.h"
#include "driver/connect/python_functions.h"
#include "driver/connect/requests.h"
#include "driver/runtime.h"
#include "driver/sql/planner/plan_record.h"

namespace minispark::connect {
namespace {

template <class Request>
Sessions::Key KeyOf(const Request& request) {
  return {request.user_context().user_id(), request.session_id()};
}

int64_t NumberOf(const std::string& response_id) {
  if (int64_t number = 0; absl::SimpleAtoi(response_id, &number)) return number;
  throw SqlError("INVALID_CURSOR.POSITION_NOT_FOUND", "There is no such response.");
}

void Execute(const pb::Plan& plan, Session& session, Operation& operation) {
  const sql::QueryLabel label(LabelOf(plan));
  Translator translator(session.state(), session.frames());
  pb::ExecutePlanResponse last;
  operation.StopIfCancelled();
  if (plan.has_root()) {
    SendRows(translator.Frame(plan.root()), operation);
  } else if (plan.has_command()) {
    RunCommand(plan.command(), session, translator, last);
  } else {
    FailUnsupported(plan);
  }
  const bool has_run = plan.has_root() || plan.command().has_write_operation() ||
                       plan.command().has_write_operation_v2() ||
                       plan.command().has_checkpoint_command();
  for (const Translator::Observation& observation : translator.observations()) {
    if (!has_run) break;
    pb::ExecutePlanResponse::ObservedMetrics& observed = *last.add_observed_metrics();
    observed.set_name(observation.name);
    observed.set_plan_id(observation.plan);
    const sql::Row values = observation.metrics.Collect().at(0);
    for (const sql::Field& metric : observation.metrics.Schema()) {
      Fill(metric.type, values[observed.keys_size()], *observed.add_values());
      observed.add_keys(metric.name);
    }
  }
  if (last.response_type_case() != pb::ExecutePlanResponse::RESPONSE_TYPE_NOT_SET) {
    operation.Send({last.SerializeAsString()});
    last.Clear();
  }
  last.mutable_result_complete();
  operation.Finish({.head = last.SerializeAsString(), .is_last = true});
}

Operation::Response ProgressOf(const GroupProgress::Stages& stages) {
  pb::ExecutePlanResponse response;
  pb::ExecutePlanResponse::ExecutionProgress& progress = *response.mutable_execution_progress();
  for (const auto& [id, stage] : stages) {
    auto& info = *progress.add_stages();
    info.set_stage_id(id);
    info.set_num_tasks(stage.tasks);
    info.set_num_completed_tasks(stage.finished);
    info.set_input_bytes_read(stage.input_bytes);
    info.set_done(stage.done);
    progress.set_num_inflight_tasks(progress.num_inflight_tasks() + stage.running);
  }
  return {response.SerializeAsString()};
}

// What the calls of one server share.
struct Shared {
  const std::shared_ptr<internal::Runtime> runtime;
  Sessions sessions;
  GroupProgress progress;
  Threads threads;
};

// One call, with a method for each of the service's.
class Handler {
 public:
  Handler(Shared& shared, Call& call) : shared_(shared), call_(call) {}

  Outcome Handle() {
    using Method = void (Handler::*)();
    static const std::map<std::string, Method> kMethods = {
        {"ExecutePlan", &Handler::ExecutePlan},
        {"ReattachExecute", &Handler::ReattachExecute},
        {"ReleaseExecute", &Handler::ReleaseExecute},
        {"Interrupt", &Handler::Interrupt},
        {"AnalyzePlan", &Handler::AnalyzePlan},
        {"Config", &Handler::Config},
        {"AddArtifacts", &Handler::AddArtifacts},
        {"ArtifactStatus", &Handler::ArtifactStatus},
        {"ReleaseSession", &Handler::ReleaseSession},
        {"CloneSession", &Handler::CloneSession},
        {"FetchErrorDetails", &Handler::FetchErrorDetails}};
    const auto method = kMethods.find(call_.method());
    if (method == kMethods.end())
      return {absl::UnimplementedError("Spark Connect has no such call.")};
    try {
      (this->*method->second)();
    } catch (const std::exception&) {
      failure_ = Failure::Current();
    }
    if (!failure_) return {};
    return failure_->AsOutcome(session_ && !failure_->is_short() ? session_->KeepFailure(*failure_)
                                                                 : "");
  }

 private:
  template <class Request>
  bool ReadNext(Request& request) {
    std::string bytes;
    if (!call_.Read(bytes)) return false;
    ParseRequest(bytes, request);
    id_ = request.session_id();
    return true;
  }
  template <class Request>
  Request Read() {
    Request request;
    if (!ReadNext(request)) FailInvalid("The call has no request.");
    return request;
  }
  template <class Request>
  Session& Open(const Request& request) {
    return *(session_ = shared_.sessions.Get(KeyOf(request),
                                             request.client_observed_server_side_session_id()));
  }
  template <class Response>
  std::string Signed(Response& response) const {
    response.set_session_id(id_);
    if (session_ != nullptr) response.set_server_side_session_id(session_->server_id());
    return response.SerializeAsString();
  }

  void ExecutePlan() {
    const auto request = std::make_shared<pb::ExecutePlanRequest>(Read<pb::ExecutePlanRequest>());
    const std::string id = request->has_operation_id() ? request->operation_id() : NewUuid();
    const auto operation = std::make_shared<Operation>(
        std::vector<std::string>(request->tags().begin(), request->tags().end()),
        shared_.runtime->config().Number(settings::kResultBuffer));
    Open(*request).AddOperation(id, operation);
    const auto run = [&progress = shared_.progress, session = session_, request, operation, id] {
      const std::string group = session->JobGroupOf(id);
      internal::Runtime::SetJobGroup(group);
      progress.Watch(group);
      try {
        Execute(request->plan(), *session, *operation);
      } catch (const std::exception&) {
        operation->Fail(Failure::Current());
      }
      progress.Forget(group);
      internal::Runtime::SetJobGroup("");
    };
    if (!shared_.threads.Run(run)) {
      session_->Release(id);
      throw Error("The server has too many queries at once.");
    }
    Stream(id, *operation, 0);
    const auto reattaches = [](const auto& option) {
      return option.reattach_options().reattachable();
    };
    if (std::ranges::none_of(request->request_options(), reattaches)) session_->Release(id);
  }

  void ReattachExecute() {
    const auto request = Read<pb::ReattachExecuteRequest>();
    Stream(request.operation_id(), *Open(request).GetOperation(request.operation_id()),
           request.has_last_response_id() ? NumberOf(request.last_response_id()) : 0);
  }

  void Stream(const std::string& id, Operation& operation, int64_t after) {
    const auto write = [&](int64_t number, const Operation::Response& response) {
      pb::ExecutePlanResponse ids;
      ids.set_operation_id(id);
      ids.set_response_id(std::to_string(number));
      if (!response.is_last) return call_.Write(Signed(ids) + response.head, response.rest);
      call_.Answer(Signed(ids) + response.head);
      return true;
    };
    failure_ = operation.Stream(
        after, shared_.runtime->config().Duration(settings::kProgressInterval), write,
        [&] { return ProgressOf(shared_.progress.StagesOf(session_->JobGroupOf(id))); });
  }

  // The client sends it in the background, so its session may have gone.
  void ReleaseExecute() {
    const auto request = Read<pb::ReleaseExecuteRequest>();
    session_ = shared_.sessions.Find(KeyOf(request));
    if (session_ != nullptr) {
      session_->Release(request.operation_id(),
                        request.has_release_until()
                            ? std::optional(NumberOf(request.release_until().response_id()))
                            : std::nullopt);
    }
    pb::ReleaseExecuteResponse response;
    response.set_operation_id(request.operation_id());
    call_.Answer(Signed(response));
  }

  void Interrupt() {
    const auto request = Read<pb::InterruptRequest>();
    pb::InterruptResponse response;
    const auto is_meant = [&](const std::string& id, const Operation& operation) {
      if (request.has_operation_id()) return id == request.operation_id();
      if (request.has_operation_tag())
        return std::ranges::count(operation.tags(), request.operation_tag()) > 0;
      return request.interrupt_type() == pb::InterruptRequest::INTERRUPT_TYPE_ALL;
    };
    for (const std::string& id : Open(request).Interrupt(is_meant))
      response.add_interrupted_ids(id);
    call_.Answer(Signed(response));
  }

  void AnalyzePlan() {
    const auto request = Read<pb::AnalyzePlanRequest>();
    pb::AnalyzePlanResponse response;
    Analyze(request, Open(request), response);
    call_.Answer(Signed(response));
  }

  void Config() {
    const auto request = Read<pb::ConfigRequest>();
    pb::ConfigResponse response;
    Configure(request, Open(request), response);
    call_.Answer(Signed(response));
  }

  void AddArtifacts() {
    ArtifactUpload upload;
    for (pb::AddArtifactsRequest request; ReadNext(request);) upload.Add(request, Open(request));
    call_.Answer(Signed(upload.Finish()));
  }

  void ArtifactStatus() {
    const auto request = Read<pb::ArtifactStatusesRequest>();
    const ArtifactStore& artifacts = Open(request).frames().artifacts();
    pb::ArtifactStatusesResponse response;
    for (const std::string& name : request.names())
      (*response.mutable_statuses())[name].set_exists(artifacts.Has(name));
    call_.Answer(Signed(response));
  }

  void ReleaseSession() {
    const auto request = Read<pb::ReleaseSessionRequest>();
    session_ = shared_.sessions.Find(KeyOf(request));
    shared_.sessions.Close(KeyOf(request));
    pb::ReleaseSessionResponse response;
    call_.Answer(Signed(response));
  }

  void CloneSession() {
    const auto request = Read<pb::CloneSessionRequest>();
    Session& original = Open(request);
    const Sessions::Key key{KeyOf(request).user,
                            request.has_new_session_id() ? request.new_session_id() : NewUuid()};
    if (shared_.sessions.Find(key) != nullptr) {
      throw SqlError("INVALID_CLONE_SESSION_REQUEST.TARGET_SESSION_ID_ALREADY_EXISTS",
                     "The session " + key.id + " exists already.");
    }
    const SessionPtr clone = shared_.sessions.Get(key, "");
    CopySession(original, *clone);
    pb::CloneSessionResponse response;
    response.set_new_session_id(key.id);
    response.set_new_server_side_session_id(clone->server_id());
    call_.Answer(Signed(response));
  }

  void FetchErrorDetails() {
    const auto request = Read<pb::FetchErrorDetailsRequest>();
    pb::FetchErrorDetailsResponse response;
    if (const std::optional<Failure> failure = Open(request).FindFailure(request.error_id())) {
      response.set_root_error_idx(0);
      pb::FetchErrorDetailsResponse::Error& error = *response.add_errors();
      error.add_error_type_hierarchy(failure->exception);
      error.set_message(failure->message);
    }
    call_.Answer(Signed(response));
  }

  Shared& shared_;
  Call& call_;
  // The session, and the client's id for it.
  SessionPtr session_;
  std::string id_;
  std::optional<Failure> failure_;
};

}  // namespace

class Server::Impl {
 public:
  Impl(const Context& context, const Endpoint& endpoint,
       const std::shared_ptr<internal::Runtime>& runtime)
      : keeper(context, {}),
        shared{runtime, Sessions(context), GroupProgress(EventLogPath(runtime->id()))},
        listener(endpoint, shared.threads, {"Config", "ReleaseExecute"},
                 [this](Call& call) { return Handler(shared, call).Handle(); }) {}

  // Global temporary views last for as long as any session does.
  const sql::SessionState keeper;
  Shared shared;
  Listener listener;
};

Server::Server(const Context& context, const Endpoint& endpoint)
    : impl_(std::make_unique<Impl>(context, endpoint, internal::Runtime::Active())) {}

Server::~Server() {
  impl_->shared.runtime->Abort("The Spark Connect server is stopping.");
  impl_->shared.sessions.CloseAll();
}

int Server::port() const { return impl_->listener.port(); }

internal::NodePtr Server::ArrowFramesOf(const std::string& user, const std::string& session,
                                        const std::string& plan) {
  pb::Plan parsed;
  ParseRequest(plan, parsed);
  const SessionPtr found = impl_->shared.sessions.Get({user, session}, "");
  return connect::ArrowFramesOf(Translator(found->state(), found->frames()).Frame(parsed.root()));
}

std::string Server::AddArrowFrames(const std::string& user, const std::string& session,
                                   const internal::NodePtr& frames, const std::string& schema) {
  return impl_->shared.sessions.Get({user, session}, "")
      ->frames()
      .AddCheckpoint(TableOfArrowFrames(frames, SchemaOfText(schema)));
}

std::shared_ptr<const void> Server::Bind(const std::string& user, const std::string& session,
                                         const std::string& plan) {
  pb::Plan parsed;
  ParseRequest(plan, parsed);
  const SessionPtr found = impl_->shared.sessions.Get({user, session}, "");
  return Translator(found->state(), found->frames()).Bind(parsed.root());
}

void Server::Sweep() {
  const Config& config = impl_->shared.runtime->config();
  impl_->shared.sessions.Sweep(config.Duration(settings::kSessionTimeout),
                               config.Duration(settings::kDetachedTimeout));
  // So that the next query's progress has little of the log to catch up on.
  impl_->shared.progress.StagesOf("");
}

}  // namespace minispark::connect
