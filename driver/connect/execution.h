// What an ExecutePlan request does. Errors are thrown.
#pragma once

#include "driver/connect/sessions.h"
#include "driver/connect/translator.h"
#include "spark/connect/base.pb.h"

namespace minispark::connect {

// results.cc. It sends the schema, and then the rows as they come.
void SendRows(const sql::DataFrame& frame, Operation& operation);
// Runs the query for nothing but its effects.
void RunAndDiscard(const sql::DataFrame& frame);

// commands.cc
void RunCommand(const pb::Command& command, Session& session, Translator& translator,
                pb::ExecutePlanResponse& response);

// writing.cc
void Write(const pb::WriteOperation& write, Session& session, Translator& translator);
void Write(const pb::WriteOperationV2& write, Session& session, Translator& translator);
void Merge(const pb::MergeIntoTableCommand& merge, Session& session, Translator& translator);

}  // namespace minispark::connect
