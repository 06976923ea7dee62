// Lets a test break RPCs. With MINISPARK_RPC_CHAOS=FAULT:N, each server strikes the Nth message
// that it gets for each method, and logs it. FAULT is lose-request, lose-reply or repeat.
#pragma once

#include <map>
#include <string>

namespace minispark::rpc {

struct Fate {
  // How often the handler gets the message.
  int deliveries = 1;
  // Whether the call breaks before any reply goes out.
  bool breaks = false;
};

// Not thread-safe.
class Chaos {
 public:
  Chaos();

  Fate FateOfNext(const std::string& method);

 private:
  std::string fault_;
  int target_ = 0;
  std::map<std::string, int> counts_;
};

}  // namespace minispark::rpc
