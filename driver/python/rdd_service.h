#pragma once

#include "executor/python/channel.h"

namespace minispark {
class Context;
}

namespace minispark::python {

// Builds and runs the RDDs of the Python program that started this process. That sends a socket
// over `control` for each of its threads that calls. Gives whether the program said that it
// succeeded before it let go.
bool ServeRdds(Context& context, const Channel& control);

}  // namespace minispark::python
