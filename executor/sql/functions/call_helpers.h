// Steps that the rules and kernels of several families share.
#pragma once

#include "executor/sql/functions/call.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {

// As `Call::Fail`, for an error that only a try_ function tolerates, whatever the ANSI mode. The
// message is whole, and does not show the call.
inline std::nullopt_t FailUnlessTry(const Call& call, const char* condition,
                                    const std::string& message) {
  if (call.on_error == OnError::kNull) return std::nullopt;
  throw SqlError(condition, message);
}

// Fills `result`, which is flat and has its NULLs. `write(row, out)` appends the text of each other
// row.
template <class Write>
Vector WriteTexts(Call& call, Vector result, const Write& write) {
  for (int row = 0; row < call.rows; ++row) {
    std::string& out = call.Scratch();
    if (!result.IsNull(row)) write(row, out);
    result.mutable_data<Text>()[row] = result.CopyText(out);
  }
  return result;
}

// The same call, run anew for each row even if its arguments are constant.
inline ExprPtr AsVolatile(const ExprPtr& call) {
  const auto copy = std::make_shared<Expr>(*call);
  copy->is_volatile = true;
  return copy;
}

}  // namespace minispark::sql
