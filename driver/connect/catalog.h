#pragma once

#include "driver/connect/frames.h"
#include "driver/connect/messages.h"

namespace spark::connect {
class Catalog;
}

namespace minispark::connect {

// Runs a method of `spark.catalog` now, and gives its result.
ast::RelationPtr RunCatalogCall(const pb::Catalog& call,
                                const std::shared_ptr<sql::SessionState>& session, Frames& frames);

// The parts of `a.b`.
ast::Name NameOf(const std::string& text);

}  // namespace minispark::connect
