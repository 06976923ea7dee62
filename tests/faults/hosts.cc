#include "tests/faults/hosts.h"

#include <csignal>
#include <filesystem>

#include "common/daemon_file.h"
#include "common/status.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;

// A process that only keeps new namespaces alive.
void Hold(std::optional<Process>& holder) {
  holder.emplace(Command{"unshare", "--net", "--mount", "sh", "-c", "echo made; exec sleep inf"},
                 Variables{});
  WaitUntil("the namespaces are made", [&] { return !holder->out().empty(); });
}

Command Within(const Process& holder, Command command) {
  command.insert(command.begin(),
                 {"nsenter", "--net", "--mount", "--target", std::to_string(holder.pid())});
  return command;
}

std::string Succeed(Process process) {
  const Outcome outcome = process.Wait();
  if (outcome.code != 0) throw Error(testing::PrintToString(outcome));
  return outcome.out;
}

std::string Shell(const Process& holder, const std::string& script) {
  return Succeed({Within(holder, {"sh", "-ec", script}), {}});
}

}  // namespace

bool Hosts::CanBeMade() {
  return Process({"unshare", "--net", "--mount", "true"}, {}).Wait().code == 0;
}

// From a range that is set aside for tests.
std::string Hosts::Ip(int host) { return absl::StrFormat("198.18.0.%d", host + 1); }

Hosts::Hosts(int count, int timeout_seconds) {
  Hold(bridge_);
  Shell(*bridge_, "ip link add name switch up type bridge");
  for (int host = 0; host < count; ++host) AddHost(host);
  Succeed(Launch({"certs"}));
  StartDaemon(0, {"master", "--host", Ip(0)});
  for (int host = 1; host < count; ++host) {
    fs::copy(hosts_[0].state / "secrets", hosts_[host].state / "secrets");
    StartDaemon(host, {"worker", "minispark://" + Ip(0), "--cores", "1", "--memory", "512m",
                       "--timeout", std::to_string(timeout_seconds)});
  }
}

Hosts::~Hosts() {
  for (Process& daemon : daemons_) {
    daemon.Signal(SIGINT);
    EXPECT_NO_THROW(EXPECT_EQ(daemon.Wait().code, 0));
  }
  for (const Host& host : hosts_) {
    std::error_code absent;
    EXPECT_TRUE(fs::is_empty(host.state / "work", absent) || absent);
  }
}

void Hosts::AddHost(int number) {
  Host& host = hosts_.emplace_back();
  Hold(host.namespaces);
  Shell(*bridge_, absl::StrFormat(
                      "ip link add name port%d up master switch type veth peer name eth0 netns %d",
                      number, host.namespaces->pid()));
  // Without a limit, one packet on a veth can carry a whole message.
  Shell(
      *host.namespaces,
      absl::StrFormat(
          "ip link set lo up; ip address add %s/24 dev eth0; ip link set eth0 up gso_max_segs 8; "
          "mount --bind %s %s; "
          "nft 'add table ip test; add chain ip test input { type filter hook input priority 0; }'",
          Ip(number), host.state.path(), mount_point_.path()));
}

Process Hosts::LaunchOn(int host, Command arguments) const {
  arguments.insert(arguments.begin(), kMinispark);
  return {
      Within(*hosts_[host].namespaces, arguments),
      {{"MINISPARK_STATE_DIR", mount_point_.path()}, {"MINISPARK_MASTER", "minispark://" + Ip(0)}}};
}

void Hosts::StartDaemon(int host, Command arguments) {
  arguments.insert(arguments.begin(), kMinispark);
  arguments.insert(arguments.end(), {"--pid-file", mount_point_ / "pid"});
  const Process& daemon =
      daemons_.emplace_back(Within(*hosts_[host].namespaces, arguments),
                            Variables{{"MINISPARK_STATE_DIR", mount_point_.path()}});
  WaitUntil("a daemon is up", [&] {
    if (!IsAlive(daemon.pid())) throw Error(daemon.err());
    return ReadDaemonFile(hosts_[host].state / "pid").has_value();
  });
}

Json Hosts::Query(Command arguments) const {
  arguments.emplace_back("--json");
  return Json::parse(Succeed(Launch(arguments)));
}

std::pair<int, pid_t> Hosts::Locate(int executor) const {
  std::pair<int, pid_t> place;
  WaitUntil("the master knows the executor's process", [&] {
    const Json status = Query({"cluster", "status"});
    for (const Json& worker : status.at("workers")) {
      const std::string address = worker.at("address");
      for (const Json& each : worker.at("executors")) {
        if (each.at("id") == executor)
          place = {std::stoi(address.substr(address.rfind('.') + 1)) - 1, each.at("pid")};
      }
    }
    return place.second > 0;
  });
  return place;
}

void Hosts::Filter(int host, const std::string& rule) const {
  Shell(*hosts_[host].namespaces, "nft 'add rule ip test input iifname eth0 " + rule + "'");
}

int64_t Hosts::Filtered(int host) const {
  const Json listing =
      Json::parse(Shell(*hosts_[host].namespaces, "nft --json list ruleset")).flatten();
  int64_t packets = 0;
  for (const auto& [path, value] : listing.items()) {
    if (path.ends_with("/counter/packets")) packets += value.get<int64_t>();
  }
  return packets;
}

void Hosts::Heal(int host) const {
  Shell(*hosts_[host].namespaces, "nft flush chain ip test input");
}

}  // namespace minispark::test
