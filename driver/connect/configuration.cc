#include "driver/connect/messages.h"
#include "driver/connect/requests.h"

namespace minispark::connect {

void Configure(const pb::ConfigRequest& request, Session& session, pb::ConfigResponse& response) {
  sql::SessionState& state = *session.state();
  const auto answer = [&](const std::string& key, const std::optional<std::string>& value) {
    pb::KeyValue& pair = *response.add_pairs();
    pair.set_key(key);
    if (value) pair.set_value(*value);
  };
  const pb::ConfigRequest::Operation& asked = request.operation();
  for (const pb::KeyValue& pair : asked.set().pairs()) {
    try {
      state.Set(pair.key(), pair.value());
    } catch (const SqlError& error) {
      // As for the builder's settings, of which the others must still be set.
      if (!asked.set().silent()) throw;
      response.add_warnings(error.what());
    }
  }
  for (const std::string& key : asked.unset().keys()) {
    if (!key.empty()) state.Reset(key);
  }
  for (const std::string& key : asked.get().keys()) {
    const std::optional<std::string> value = state.Get(key);
    if (!value) throw SqlError("SQL_CONF_NOT_FOUND", "The setting " + key + " has no value.");
    answer(key, value);
  }
  for (const std::string& key : asked.get_option().keys()) answer(key, state.Get(key));
  const sql::SessionState::Settings all = state.AllSettings();
  for (const pb::KeyValue& pair : asked.get_with_default().pairs()) {
    const auto found = all.find(pair.key());
    answer(pair.key(), found != all.end() ? std::optional(found->second)
                       : pair.has_value() ? std::optional(pair.value())
                                          : std::nullopt);
  }
  for (const std::string& key : asked.is_modifiable().keys()) {
    const bool is_known = key.starts_with("spark.sql.") && state.Get(key);
    answer(key, is_known && sql::SessionState::IsChangeable(key) ? "true" : "false");
  }
  if (!asked.has_get_all()) return;
  const std::string& prefix = asked.get_all().prefix();
  for (const auto& [key, value] : all) {
    if (key.starts_with(prefix)) answer(key.substr(prefix.size()), value);
  }
}

}  // namespace minispark::connect
