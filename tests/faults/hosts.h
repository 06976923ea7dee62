#pragma once

#include <deque>
#include <list>
#include <optional>

#include "tests/cluster/harness/cluster.h"

namespace minispark::test {

// A cluster with TLS on hosts of this machine's own making. Each has a network namespace, joined to
// the others' by a bridge, and a state folder that only it can see. Host 0 has the master and
// submits; each of the others has a worker with one core. All of it goes with its processes.
class Hosts {
 public:
  // It takes root's rights.
  static bool CanBeMade();

  Hosts(int count, int timeout_seconds);
  // Fails the test if a scratch file is left.
  ~Hosts();

  static std::string Ip(int host);

  // Each runs `minispark` on host 0.
  Process Launch(Command arguments) const { return LaunchOn(0, std::move(arguments)); }
  Json Query(Command arguments) const;

  // The host of one of the running application's executors, and its process.
  std::pair<int, pid_t> Locate(int executor) const;

  // Adds a rule of nftables for the packets that reach the host.
  void Filter(int host, const std::string& rule) const;
  // How many packets the counters of those rules have seen.
  int64_t Filtered(int host) const;
  void Heal(int host) const;

 private:
  struct Host {
    TempDir state;
    std::optional<Process> namespaces;
  };

  void AddHost(int number);
  Process LaunchOn(int host, Command arguments) const;
  void StartDaemon(int host, Command arguments);

  // Where each host sees its own state folder.
  const TempDir mount_point_;
  std::optional<Process> bridge_;
  std::deque<Host> hosts_;
  std::list<Process> daemons_;
};

}  // namespace minispark::test
