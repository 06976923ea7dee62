// The calls that are answered at once. Errors are thrown.
#pragma once

#include "driver/connect/sessions.h"
#include "spark/connect/base.pb.h"

namespace minispark::connect {

namespace pb = spark::connect;

// analysis.cc
void Analyze(const pb::AnalyzePlanRequest& request, Session& session,
             pb::AnalyzePlanResponse& response);

// configuration.cc
void Configure(const pb::ConfigRequest& request, Session& session, pb::ConfigResponse& response);

// commands.cc. Gives a new session the other's settings, views, variables, functions and artifacts.
void CopySession(Session& from, Session& to);

// The messages of one AddArtifacts call, in turn.
class ArtifactUpload {
 public:
  void Add(const pb::AddArtifactsRequest& request, Session& session);
  pb::AddArtifactsResponse& Finish();

 private:
  void Begin(const std::string& name, int64_t chunks);
  void Append(const pb::AddArtifactsRequest::ArtifactChunk& chunk, Session& session);

  pb::AddArtifactsResponse response_;
  std::string name_;
  std::string bytes_;
  int64_t chunks_left_ = 0;
  int64_t total_bytes_ = 0;
};

}  // namespace minispark::connect
