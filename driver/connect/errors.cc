#include "driver/connect/errors.h"

#include "common/columnar/sql_error.h"
#include "driver/connect/sql_states.h"
#include "driver/sql/api/result_text.h"
#include "driver/sql/parser/spelling.h"
#include "executor/python/run.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"

namespace minispark::connect {
namespace {

// A status carries it twice, once percent-encoded, and gRPC drops one of more than 8 KiB.
constexpr size_t kShortBytes = 1200;

constexpr const char* kSparkException = "org.apache.spark.SparkException";

constexpr std::pair<const char*, std::string_view> kExceptions[] = {
    {"org.apache.spark.sql.catalyst.parser.ParseException",
     "PARSE_SYNTAX_ERROR PARSE_EMPTY_STATEMENT INVALID_SQL_SYNTAX INVALID_TYPED_LITERAL "
     "UNSUPPORTED_DATATYPE UNCLOSED_BRACKETED_COMMENT INVALID_NUMERIC_LITERAL_RANGE "
     "INVALID_IDENTIFIER UNSUPPORTED_TYPED_LITERAL FAILED_TO_PARSE_TOO_COMPLEX"},
    {"java.lang.ArithmeticException",
     "DIVIDE_BY_ZERO REMAINDER_BY_ZERO ARITHMETIC_OVERFLOW BINARY_ARITHMETIC_OVERFLOW "
     "CAST_OVERFLOW "
     "CAST_OVERFLOW_IN_TABLE_INSERT NUMERIC_VALUE_OUT_OF_RANGE INTERVAL_ARITHMETIC_OVERFLOW "
     "INTERVAL_DIVIDED_BY_ZERO DATETIME_OVERFLOW DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"},
    {"java.lang.NumberFormatException", "CAST_INVALID_INPUT"},
    {"java.lang.ArrayIndexOutOfBoundsException",
     "INVALID_ARRAY_INDEX INVALID_ARRAY_INDEX_IN_ELEMENT_AT"},
    {"java.time.DateTimeException",
     "CANNOT_PARSE_TIMESTAMP DATETIME_FIELD_OUT_OF_BOUNDS INVALID_TIMEZONE "
     "INVALID_FRACTION_OF_SECOND"},
    {"java.lang.IllegalArgumentException",
     "INVALID_CONF_VALUE INVALID_URL ILLEGAL_DAY_OF_WEEK CANNOT_DECODE_URL INVALID_FORMAT "
     "CONVERSION_INVALID_INPUT"},
    {"org.apache.spark.SparkNoSuchElementException", "SQL_CONF_NOT_FOUND"},
    {"org.apache.spark.sql.connect.common.InvalidPlanInput", "CONNECT_INVALID_PLAN"},
    {"org.apache.spark.SparkRuntimeException",
     "USER_RAISED_EXCEPTION DUPLICATED_MAP_KEY NULL_MAP_KEY SCALAR_SUBQUERY_TOO_MANY_ROWS"},
    {kSparkException,
     "FAILED_READ_FILE MALFORMED_RECORD_IN_PARSING OPERATION_CANCELED INVALID_HANDLE "
     "INVALID_CURSOR RECURSION_LEVEL_LIMIT_EXCEEDED RECURSION_ROW_LIMIT_EXCEEDED"},
};

std::string ExceptionOf(const Failure& failure, const std::string& main_condition) {
  const bool is_time = failure.message.find("\"DATE\"") != std::string::npos ||
                       failure.message.find("\"TIMESTAMP") != std::string::npos;
  if (main_condition == "CAST_INVALID_INPUT" && is_time) return "java.time.DateTimeException";
  for (const auto& [exception, conditions] : kExceptions) {
    if (sql::IsAmong(main_condition, conditions)) return exception;
  }
  // That class of states is for bad data, which only a run can meet.
  return failure.sql_state.starts_with("22") ? "org.apache.spark.SparkRuntimeException"
                                             : "org.apache.spark.sql.AnalysisException";
}

Failure PlainFailure(const std::string& message) {
  const bool is_pythons = message.find(python::kRaisedMark) != std::string::npos;
  return {
      .message = sql::Printable(message),
      .exception = is_pythons ? "org.apache.spark.api.python.PythonException" : kSparkException};
}

Failure FailureOf(const sql::SqlError& error) {
  Failure failure{sql::Printable(error.what()), error.condition()};
  const std::string main_condition = failure.condition.substr(0, failure.condition.find('.'));
  failure.sql_state = SqlStateOf(main_condition);
  failure.exception = ExceptionOf(failure, main_condition);
  return failure;
}

}  // namespace

Failure Failure::Current() {
  try {
    throw;
  } catch (const sql::SqlError& error) {
    return FailureOf(error);
  } catch (const Cancelled&) {
    return FailureOf(sql::SqlError("OPERATION_CANCELED", "The query was interrupted."));
  } catch (const std::exception& error) {
    return PlainFailure(error.what());
  }
}

bool Failure::is_short() const { return message.size() <= kShortBytes; }

Outcome Failure::AsOutcome(const std::string& id) const {
  google::rpc::ErrorInfo info;
  info.set_reason(exception);
  info.set_domain("org.apache.spark");
  auto& metadata = *info.mutable_metadata();
  metadata["classes"] = "[\"" + exception + "\"]";
  if (!condition.empty()) metadata["errorClass"] = condition;
  if (!sql_state.empty()) metadata["sqlState"] = sql_state;
  if (!id.empty()) metadata["errorId"] = id;

  // A google.protobuf.Any, by the numbers of its two fields.
  google::protobuf::UnknownFieldSet any;
  any.AddLengthDelimited(1, "type.googleapis.com/" + info.GetTypeName());
  any.AddLengthDelimited(2, info.SerializeAsString());
  google::rpc::Status status;
  any.SerializeToString(status.add_details());
  status.set_code(static_cast<int>(absl::StatusCode::kInternal));
  status.set_message(is_short() ? message : sql::Printable(message.substr(0, kShortBytes)) + "...");
  return {absl::InternalError(status.message()), status.SerializeAsString()};
}

}  // namespace minispark::connect
