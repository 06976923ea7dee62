// Facts that are the same in every row: who runs the query, and on what.
#include <pwd.h>
#include <unistd.h>

#include "common/host.h"
#include "common/letters.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

std::string UserName() {
  if (std::optional<std::string> name = GetEnv("SPARK_USER")) return *std::move(name);
  passwd entry{};
  passwd* found = nullptr;
  char room[4096];
  getpwuid_r(getuid(), &entry, room, sizeof room, &found);
  return found != nullptr ? found->pw_name : std::to_string(getuid());
}

void ExpectString(Binding& call) {
  if (!call.type(0).is(TypeId::kString) && !call.type(0).is(TypeId::kNull)) {
    call.Reject(0, "a string");
  }
}

ExprPtr Collation(Binding& call) {
  ExpectString(call);
  return StringLiteral("SYSTEM.BUILTIN.UTF8_BINARY");
}

ExprPtr Collate(Binding& call) {
  ExpectString(call);
  const std::string& name = call.ExpectConstant(1, TypeId::kString).bytes();
  Scanner in{name};
  in.TakeWord("system.builtin.");
  if (!SameLetters(in.rest, "utf8_binary")) {
    ThrowUnsupported("the collation " + name + ". Strings compare as UTF8_BINARY");
  }
  return call.Cast(call.args[0], TypeId::kString);
}

}  // namespace

void RegisterSessionFunctions(FunctionRegistry& registry) {
  registry.Add("current_user", 0, 0, [](Binding&) { return StringLiteral(UserName()); });
  registry.AddAlias("session_user", "current_user");
  registry.AddAlias("user", "current_user");
  registry.Add("current_catalog", 0, 0, [](Binding&) { return StringLiteral("spark_catalog"); });
  // Programs test the first word for the dialect. In Spark the second is a commit.
  registry.Add("version", 0, 0, [](Binding&) { return StringLiteral("4.1.2 minispark"); });
  registry.Add("collation", 1, 1, Collation);
  registry.Add("collate", 2, 2, Collate);
}

}  // namespace minispark::sql
