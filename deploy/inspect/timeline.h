// Which task ran when, on which core of which executor.
#pragma once

#include <vector>

#include "deploy/inspect/app_history.h"

namespace minispark::inspect {

// Times are in microseconds since the application started.
struct Span {
  int64_t start = 0;
  int64_t end = 0;
  const Task* task = nullptr;
};

// One core's tasks, in order and without overlap.
struct Lane {
  int executor = 0;
  int slot = 0;
  std::vector<Span> spans;
};

// By executor and slot. The log does not tell a task's slot, so each gets the first that is free.
std::vector<Lane> LanesOf(const AppHistory& app, std::vector<const Task*> tasks);

// One task, or neighbours that are too short to tell apart.
struct Bar {
  Span span;
  int64_t tasks = 1;
};

// The lane's spans that reach into the window, with those shorter than `resolution` joined into
// bars of about that length. A task that did not succeed is joined with none that did.
std::vector<Bar> BarsOf(const Lane& lane, int64_t from, int64_t to, int64_t resolution);

}  // namespace minispark::inspect
